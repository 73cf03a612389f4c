import { BookOpen } from 'lucide-react'
import { useState } from 'react'
import { deferredPane } from '../app/deferredPane'
import { useLive } from '../sync/live'
import { IconButton } from '../ui/Button'
import { cx } from '../ui/cx'
import { narrow } from '../ui/media'
import { Segments } from '../ui/Segments'
import { Editor, type TextProps } from './Editor'
import { previewOf } from './kinds'
import { useStrings } from './strings'

const Preview = deferredPane(async () => (await import('./viewers/Preview')).default)

type Mode = 'source' | 'both' | 'preview'

/** A file opens again as it was left. */
const remembered = new Map<string, Mode>()

/** The editor, the preview, or both. A hidden editor keeps running, and with it the person's place and undo. */
export function TextFile(props: TextProps) {
  const { projectId, replica, text, path, editable } = props
  const t = useStrings()
  const small = useLive(narrow)
  const [bar, setBar] = useState<HTMLElement | null>(null)
  const [chosen, setChosen] = useState(remembered.get(replica.id))
  const [beganEmpty] = useState(text.length === 0)
  const kind = previewOf(path)
  const markdownModes = editable ? t.markdownModes : { ...t.markdownModes, source: t.live }
  const options: Partial<Record<Mode, string>> =
    kind === 'markdown' ? markdownModes : kind === 'csv' ? t.csvModes : t.modes

  function usual(): Mode {
    if (kind === 'markdown') return 'source'
    if (kind === 'csv') return beganEmpty && editable ? 'source' : 'preview'
    return editable && (beganEmpty || !small) ? 'both' : 'preview'
  }
  const mode = !kind ? 'source' : chosen && chosen in options ? chosen : usual()
  const choose = (next: Mode) => {
    remembered.set(replica.id, next)
    setChosen(next)
  }

  return (
    <>
      <div className="flex squeezed:hidden min-h-10 touch:min-h-12 shrink-0 items-center gap-1.5 border-b px-2.5">
        <div ref={setBar} className="min-w-0 flex-1" />
        {kind === 'markdown' && small ? (
          // The toolbar needs the room.
          <IconButton
            size="sm"
            icon={BookOpen}
            label={t.markdownModes.preview}
            aria-pressed={mode === 'preview'}
            onClick={() => choose(mode === 'preview' ? 'source' : 'preview')}
          />
        ) : (
          kind && (
            <div className="shrink-0 text-xs">
              <Segments
                label={t.view}
                options={options as Record<Mode, string>}
                value={mode}
                onChange={choose}
              />
            </div>
          )
        )}
      </div>
      <div className="relative flex min-h-0 flex-1 @3xl:flex-row flex-col-reverse">
        <Editor
          {...props}
          bar={bar}
          hidden={mode === 'preview'}
          reveal={() => mode === 'preview' && choose('both' in options ? 'both' : 'source')}
        />
        {mode !== 'source' && (
          <div
            className={cx(
              'flex min-h-0 min-w-0 flex-[1.25] flex-col',
              mode === 'both' && '@3xl:border-b-0 border-b @3xl:border-l',
            )}
          >
            <Preview projectId={projectId} path={path} shared={text} />
          </div>
        )}
      </div>
    </>
  )
}
