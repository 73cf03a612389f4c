import { ChevronLeft, ChevronRight } from 'lucide-react'
import { move } from '../../app/place'
import { useSend } from '../../sync/commands'
import { IconButton } from '../../ui/Button'
import { useScope, useTip } from '../context'
import { useStrings } from './strings'
import type { Row } from './thread'

export const ARTICLE = 'group rounded-xl outline-accent-soft data-linked:bg-accent-soft data-linked:outline-8'

/** Shown on a message that is pointed at or holds the focus, and always on touch screens. */
export const ON_HOVER =
  'opacity-0 touch:opacity-100 transition-opacity group-focus-within:opacity-100 group-hover:opacity-100'

export function Branches({ row }: { row: Row }) {
  const t = useStrings()
  const { chat, canEdit } = useScope()
  const { busy } = useTip()
  const send = useSend()
  const siblings = row.fork?.children ?? []
  const position = siblings.findIndex(({ id }) => id === row.message.id)
  if (siblings.length < 2) return null

  // Switching changes the chat for everyone. Whoever cannot do that now still gets to look.
  function turn(step: number) {
    const sibling = siblings[position + step]
    if (!sibling) return
    const switches = canEdit && !busy
    if (switches) send({ type: 'chat.switch', chat_id: chat, message_id: sibling.id })
    move({ message: switches ? undefined : sibling }, true)
  }
  return (
    <span className="flex shrink-0 items-center text-muted text-xs tabular-nums">
      <IconButton
        size="sm"
        icon={ChevronLeft}
        label={t.previousBranch}
        disabled={position < 1}
        onClick={() => turn(-1)}
      />
      {position + 1} / {siblings.length}
      <IconButton
        size="sm"
        icon={ChevronRight}
        label={t.nextBranch}
        disabled={position === siblings.length - 1}
        onClick={() => turn(1)}
      />
    </span>
  )
}
