import { type ReplicaState, spansOf } from '@plait/sync'
import { CloudOff, FileWarning, FileX } from 'lucide-react'
import { useStatus } from '../sync/account'
import { type Selection, useSend } from '../sync/commands'
import { useFiles, useRights } from '../sync/indexes'
import { useReplica } from '../sync/replica'
import { Button } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { Notice } from '../ui/Notice'
import { Loading } from '../ui/Spinner'
import { Editor } from './Editor'
import { Header } from './Header'
import { useStrings } from './strings'
import './canvas.css'

interface Props {
  fileId: string
  projectId: string
  onClose(): void
  onAsk(instruction: string, selection: Selection): void
}

function Unopened({ state, gone }: { state?: ReplicaState; gone: boolean }) {
  const t = useStrings()
  const { link } = useStatus()
  if (gone) return <Empty icon={FileX} title={t.gone} text={t.goneText} />
  if (state?.problem) return <Empty icon={FileWarning} title={t.failed} text={state.problem.message} />
  if (state?.checked && link === 'offline')
    return <Empty icon={CloudOff} title={t.offline} text={t.offlineText} />
  return <Loading />
}

export default function Canvas({ fileId, projectId, onClose, onAsk }: Props) {
  const t = useStrings()
  const send = useSend()
  const rights = useRights(projectId)
  const file = useFiles(projectId).find(({ id }) => id === fileId)
  const { replica, state } = useReplica(`file:${fileId}`)
  const index = useReplica(`project:${projectId}`).state
  const gone = state?.problem?.code === 'not_found' || (!file && !!index?.synced)
  const text = file && state?.ready && !gone ? state.doc.getText('content') : undefined
  const editable = rights.edit && !file?.trashed && !!state?.writable
  return (
    <section
      aria-label={file?.path ?? t.file}
      className="flex h-full min-h-0 min-w-0 flex-1 flex-col bg-page"
    >
      <Header key={fileId} file={file} replica={replica} text={text} editable={editable} onClose={onClose} />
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
      {file && text && replica ? (
        <Editor
          key={replica.id}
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
      ) : (
        <Unopened state={state} gone={gone} />
      )}
    </section>
  )
}
