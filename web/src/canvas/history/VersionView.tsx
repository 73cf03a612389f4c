import { Download, RotateCcw } from 'lucide-react'
import { useMemo, useState } from 'react'
import type * as Y from 'yjs'
import type { Version } from '../../api.generated'
import { contentUrl, saveAs } from '../../files/content'
import { nameOf } from '../../files/paths'
import { useFormat } from '../../i18n/format'
import { useSend } from '../../sync/commands'
import type { File } from '../../sync/indexes'
import { Button, IconButton } from '../../ui/Button'
import { Notice } from '../../ui/Notice'
import { Segments } from '../../ui/Segments'
import { toast } from '../../ui/toast'
import { Unloaded } from '../Unloaded'
import { loadText, useLoaded } from '../useLoaded'
import { BlobView } from '../viewers/BlobView'
import { Difference, WholeText } from './Difference'
import { useStrings } from './strings'

type View = 'previous' | 'current' | 'whole'

interface Props {
  projectId: string
  file: File
  text?: Y.Text
  editable: boolean
  version: Version
  /** Unknown for the last version of a list that goes on. */
  previous?: Version
  latest: boolean
  onClose(): void
}

function TextVersion({ file, text, version, previous, view }: Props & { view: View }) {
  const own = useLoaded(contentUrl(file.id, { version: version.number }), loadText)
  // Version 0 is the empty text.
  const base = previous?.is_text === false ? 0 : version.number - 1
  const earlier = useLoaded(view === 'previous' ? contentUrl(file.id, { version: base }) : null, loadText)
  const typed = useMemo(() => (view === 'current' && text?.toString()) || '', [text, view])
  // A table is compared as its CSV, which the server writes.
  const table = useLoaded(view === 'current' && file.kind === 'table' ? contentUrl(file.id) : null, loadText)
  const current = file.kind === 'table' ? table.value : typed
  if (own.value === undefined) return <Unloaded {...own} />
  if (view === 'whole') return <WholeText path={file.path} text={own.value} />
  if (view === 'current' && current === undefined) return <Unloaded {...table} />
  if (view === 'current') return <Difference path={file.path} before={own.value} after={current ?? ''} />
  if (earlier.value === undefined) return <Unloaded {...earlier} />
  return <Difference path={file.path} before={earlier.value} after={own.value} />
}

export function VersionView(props: Props) {
  const { projectId, file, text, editable, version, latest, onClose } = props
  const { number, size } = version
  const t = useStrings()
  const format = useFormat()
  const send = useSend()
  const [view, setView] = useState<View>('previous')
  const { current: _, ...withoutCurrent } = t.views
  const restore = () => {
    send({ type: 'version.restore', file_id: file.id, number })
    toast(t.restoring(number))
    onClose()
  }
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex shrink-0 flex-wrap items-center gap-x-1.5 gap-y-1 border-b py-1.5 pr-2.5 pl-4">
        <h3 className="flex-1 whitespace-nowrap font-medium">
          {t.version(number)}{' '}
          <span className="ml-1 font-normal text-faint text-xs">{format.bytes(size)}</span>
        </h3>
        <IconButton
          size="sm"
          icon={Download}
          label={t.download}
          onClick={() =>
            saveAs(
              contentUrl(file.id, { version: number, download: true }),
              file.kind === 'table' ? '' : nameOf(file.path),
            )
          }
        />
        {editable && !latest && (
          <Button size="sm" variant="primary" icon={RotateCcw} onClick={restore}>
            {t.restore}
          </Button>
        )}
        {version.is_text && (
          <div className="w-full pt-0.5 pb-1 text-xs">
            <Segments
              label={t.show}
              options={(text || file.kind === 'table' ? t.views : withoutCurrent) as Record<View, string>}
              value={view}
              onChange={setView}
            />
          </div>
        )}
      </div>
      {version.diverged && (
        <Notice tone="warning" className="m-3">
          {t.divergedText}
        </Notice>
      )}
      {version.is_text ? (
        <TextVersion key={`${number} ${view}`} {...props} view={view} />
      ) : (
        <BlobView
          projectId={projectId}
          id={file.id}
          path={file.path}
          blob={{ version: number, size, reason: latest ? file.blob?.reason : undefined }}
        />
      )}
    </div>
  )
}
