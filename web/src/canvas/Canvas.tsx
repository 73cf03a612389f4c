import { type ReplicaState, spansOf } from '@plait/sync'
import { CloudOff, CloudUpload, FileWarning, FileX } from 'lucide-react'
import { useRef, useState } from 'react'
import { deferredPane } from '../app/deferredPane'
import { reasonOf } from '../i18n/refusals'
import { useLink } from '../sync/account'
import { type Selection, useSend } from '../sync/commands'
import { useRights, useTree } from '../sync/indexes'
import { useReplica } from '../sync/replica'
import { Button } from '../ui/Button'
import { cx } from '../ui/cx'
import { Empty } from '../ui/Empty'
import { Notice } from '../ui/Notice'
import { Loading } from '../ui/Spinner'
import { Header } from './Header'
import { useStrings } from './strings'
import { TextFile } from './TextFile'
import './canvas.css'

const History = deferredPane(async () => (await import('./history/History')).default)
const TableFile = deferredPane(async () => (await import('../tables/TableFile')).default)
const BlobView = deferredPane(async () => (await import('./viewers/BlobView')).BlobView)

interface Props {
  fileId: string
  projectId: string
  onClose(): void
  onAsk(instruction: string, selection: Selection): void
}

function Unopened({ state, gone }: { state?: ReplicaState; gone: boolean }) {
  const t = useStrings()
  const link = useLink()
  if (gone) return <Empty icon={FileX} title={t.gone} text={t.goneText} />
  if (state?.problem) return <Empty icon={FileWarning} title={t.failed} text={reasonOf(state.problem)} />
  if (state?.checked && link === 'offline')
    return <Empty icon={CloudOff} title={t.offline} text={t.offlineText} />
  return <Loading />
}

export default function Canvas({ fileId, projectId, onClose, onAsk }: Props) {
  const t = useStrings()
  const send = useSend()
  const rights = useRights(projectId)
  const entry = useTree(projectId).get(fileId)
  const file = entry?.awaits || entry?.kind === 'folder' ? undefined : entry
  // The text is asked for before the index says that it is text, so that the two load together.
  const isTable = entry?.kind === 'table'
  const { replica, state } = useReplica(!entry || entry.kind === 'text' || isTable ? `file:${fileId}` : null)
  if (isTable) void TableFile.preload()
  const index = useReplica(`project:${projectId}`).state
  const gone = state?.problem?.code === 'not_found' || (!file && !!index?.synced)
  const doc = file && state?.ready && !gone ? state.doc : undefined
  const text = isTable ? undefined : doc?.getText('content')
  const editable = rights.edit && !file?.trashed && (!!file?.blob || !!state?.writable)
  const [inHistory, setInHistory] = useState(false)
  const historyButton = useRef<HTMLButtonElement>(null)
  const closeHistory = () => {
    setInHistory(false)
    historyButton.current?.focus()
  }
  return (
    <section
      aria-label={file?.path ?? t.file}
      className="@container flex h-full min-h-0 min-w-0 flex-1 flex-col bg-page"
    >
      <Header
        key={fileId}
        projectId={projectId}
        file={file}
        replica={replica}
        text={text}
        editable={editable}
        onClose={onClose}
        history={{ button: historyButton, open: inHistory, toggle: () => setInHistory(!inHistory) }}
      />
      {file?.trashed && (
        <Notice
          tone="warning"
          className="mx-3 mt-3"
          actions={
            rights.edit && (
              <Button size="sm" onClick={() => send({ type: 'file.restore', file_id: fileId })}>
                {t.restore}
              </Button>
            )
          }
        >
          {t.trashed}
        </Notice>
      )}
      {file && inHistory && (
        <History projectId={projectId} file={file} text={text} editable={editable} onClose={closeHistory} />
      )}
      {file && isTable && doc && replica ? (
        <TableFile
          key={doc.guid}
          path={file.path}
          hidden={inHistory}
          {...{ projectId, replica, doc, editable }}
        />
      ) : file && text && replica ? (
        <div className={cx('flex min-h-0 flex-1 flex-col', inHistory && 'hidden')}>
          <TextFile
            key={replica.id}
            projectId={projectId}
            replica={replica}
            text={text}
            path={file.path}
            editable={editable}
            onAsk={(instruction, { from, to }) =>
              onAsk(instruction, {
                file_id: fileId,
                text: text.toString().slice(from, to),
                spans: spansOf(text, from, to),
              })
            }
          />
        </div>
      ) : inHistory ? null : file?.blob ? (
        <BlobView projectId={projectId} id={fileId} path={file.path} blob={file.blob} />
      ) : entry?.awaits ? (
        <Empty icon={CloudUpload} title={t.uploading} text={t.uploadingText} />
      ) : (
        <Unopened state={state} gone={gone} />
      )}
    </section>
  )
}
