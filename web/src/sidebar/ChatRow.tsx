import { Bot, MessageCircleQuestion } from 'lucide-react'
import { memo } from 'react'
import { Link } from 'wouter'
import { href } from '../app/place'
import { ChatMenu } from '../chat/ChatMenu'
import { useSession } from '../sync/account'
import { type Chat, newsIn } from '../sync/indexes'
import { cx } from '../ui/cx'
import { ROW_MENU } from '../ui/Menu'
import { Spinner } from '../ui/Spinner'
import { useStrings } from './strings'

interface Props {
  project: string
  chat: Chat
  current: boolean
  /** It is an agent's standing chat. */
  standing: boolean
}

export const ChatRow = memo(function ChatRow({ project, chat, current, standing }: Props) {
  const t = useStrings()
  const unread = newsIn(chat, useSession().person.id) > chat.read
  const mark = chat.state !== 'idle' ? chat.state : unread && 'unread'
  const marks = {
    working: <Spinner className="size-3.5 text-faint" />,
    waiting: <MessageCircleQuestion className="text-warning" />,
    unread: <span className="size-2 rounded-full bg-accent" />,
  }
  return (
    <div
      data-row
      className={cx('group flex items-center rounded-lg pr-0.5', current ? 'bg-active' : 'hover:bg-hover')}
    >
      <Link
        href={href({ project, chat: chat.id })}
        aria-current={current ? 'page' : undefined}
        className="flex h-8 touch:h-11 min-w-0 flex-1 items-center gap-2.5 rounded-lg pr-2 pl-2.5 -outline-offset-2!"
      >
        {standing && <Bot aria-hidden className="text-muted" />}
        <span className={cx('flex-1 truncate', unread && 'font-medium')}>{chat.title || t.newChat}</span>
        {mark && (
          <span
            role="img"
            aria-label={t[mark]}
            title={t[mark]}
            className="grid size-4 shrink-0 place-items-center"
          >
            {marks[mark]}
          </span>
        )}
      </Link>
      <span className={ROW_MENU}>
        <ChatMenu project={project} chat={chat} size="sm" />
      </span>
    </div>
  )
})
