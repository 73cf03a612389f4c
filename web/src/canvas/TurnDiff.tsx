import { FileClock, Undo2, X } from 'lucide-react'
import type { Change, TurnDifference } from '../api.generated'
import { usePlace } from '../app/place'
import { nameOf } from '../files/paths'
import { useCommon } from '../i18n/common'
import { useSend } from '../sync/commands'
import { useRights } from '../sync/indexes'
import { Button } from '../ui/Button'
import { cx } from '../ui/cx'
import { Modal, PANEL } from '../ui/Dialog'
import { Empty } from '../ui/Empty'
import { Difference } from './history/Difference'
import { useStrings } from './history/strings'
import { Unloaded } from './Unloaded'
import { loadJson, useLoaded } from './useLoaded'

interface Props {
  chatId: string
  messageId: string
  change: Change
  onClose(): void
}

function Changes({ chatId, messageId, change }: Props) {
  const t = useStrings()
  const { file, name, versions, action } = change
  const address = versions.length ? `/api/chats/${chatId}/messages/${messageId}/changes/${file}` : null
  const loaded = useLoaded(address, loadJson<TurnDifference>)
  if (address && !loaded.value) return <Unloaded {...loaded} />
  const { before, after } = loaded.value ?? {}
  if (typeof after === 'string') return <Difference path={name} before={before ?? ''} after={after} />
  return <Empty icon={FileClock} title={t.actions[action]} />
}

/** What one turn did to one file, in a dialog. */
export default function TurnDiff(props: Props) {
  const { chatId, messageId, change, onClose } = props
  const t = useStrings()
  const common = useCommon()
  const send = useSend()
  const { edit } = useRights(usePlace()?.project ?? '')
  const title = t.turn(nameOf(change.name))
  const revert = () => {
    send({ type: 'turn.revert', chat_id: chatId, message_id: messageId, file_id: change.file })
    onClose()
  }
  return (
    <Modal label={title} onClose={onClose} className={cx(PANEL, 'max-w-3xl overflow-hidden')}>
      <div className="flex shrink-0 items-center gap-2 border-b py-2.5 pr-2.5 pl-4">
        <div className="min-w-0 flex-1">
          <h2 className="wrap-anywhere font-semibold text-base">{title}</h2>
          {change.was && <p className="truncate text-faint text-xs">{t.movedFrom(change.was)}</p>}
        </div>
        <Button variant="ghost" icon={X} aria-label={common.close} onClick={onClose} className="px-2!" />
      </div>
      <div className="flex min-h-40 flex-col">
        <Changes {...props} />
      </div>
      {change.file && (edit || change.reverted) && (
        <div className="flex shrink-0 items-center justify-between gap-3 border-t py-2.5 pr-2.5 pl-4">
          <p className="text-muted">{change.reverted ? t.reverted : t.revertHint}</p>
          {!change.reverted && (
            <Button icon={Undo2} onClick={revert}>
              {t.revert}
            </Button>
          )}
        </div>
      )}
    </Modal>
  )
}
