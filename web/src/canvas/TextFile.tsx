import type { Replica } from '@plait/sync'
import { useState } from 'react'
import type * as Y from 'yjs'
import { useLive } from '../sync/live'
import { cx } from '../ui/cx'
import { narrow } from '../ui/media'
import { Segments } from '../ui/Segments'
import { deferredPane } from './deferredPane'
import { Editor } from './Editor'
import type { Span } from './editor/decorate'
import { previewOf } from './kinds'
import { useStrings } from './strings'

const Preview = deferredPane(() => import('./viewers/Preview'))

type Mode = 'source' | 'both' | 'preview'

/** A file opens again as it was left. */
const remembered = new Map<string, Mode>()

interface Props {
  projectId: string
  replica: Replica
  text: Y.Text
  path: string
  editable: boolean
  onAsk(instruction: string, passage: Span): void
}

/** The editor, the preview, or both. A hidden editor keeps running, and with it the person's place and undo. */
export function TextFile(props: Props) {
  const { projectId, replica, text, path, editable } = props
  const t = useStrings()
  const small = useLive(narrow)
  const [bar, setBar] = useState<HTMLElement | null>(null)
  const [chosen, setChosen] = useState(remembered.get(replica.id))
  const [beganEmpty] = useState(text.length === 0)
  const kind = previewOf(path)
  const options: Partial<Record<Mode, string>> =
    kind === 'markdown' ? t.markdownModes : kind === 'csv' ? t.csvModes : t.modes

  function usual(): Mode {
    if (kind === 'markdown') return 'source'
    if (kind === 'csv') return beganEmpty && editable ? 'source' : 'preview'
    return editable && (beganEmpty || !small) ? 'both' : 'preview'
  }
  const mode = !kind ? 'source' : chosen && chosen in options ? chosen : usual()

  return (
    <>
      <div className="flex min-h-10 touch:min-h-12 shrink-0 items-center gap-1.5 border-b px-2.5">
        <div ref={setBar} className="min-w-0 flex-1" />
        {kind && (
          <div className="shrink-0 text-xs">
            <Segments
              label={t.view}
              options={options as Record<Mode, string>}
              value={mode}
              onChange={(next) => {
                remembered.set(replica.id, next)
                setChosen(next)
              }}
            />
          </div>
        )}
      </div>
      <div className="flex min-h-0 flex-1 @3xl:flex-row flex-col-reverse">
        <Editor {...props} bar={bar} hidden={mode === 'preview'} />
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
