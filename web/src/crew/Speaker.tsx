import { Bot, CornerUpLeft, Target } from 'lucide-react'
import { Link } from 'wouter'
import type { Message, TaskNote } from '../api.generated'
import { href } from '../app/place'
import { useScope } from '../chat/context'
import { cx } from '../ui/cx'
import { useStrings } from './strings'

/** Says who wrote an answer and, for a task's report, what it replies to. */
export function Speaker({ message }: { message: Message }) {
  return (
    <>
      {message.agent && (
        <p className="mb-1 flex items-center gap-1.5 font-medium text-muted text-xs">
          <Bot aria-hidden className="size-3.5 text-accent" />
          <bdi className="truncate">{message.author.name}</bdi>
        </p>
      )}
      {message.task && <Reply note={message.task} />}
    </>
  )
}

function Reply({ note }: { note: TaskNote }) {
  const t = useStrings()
  const { project, chat } = useScope()
  const outcome = note.outcome ?? 'done'
  const quote = <span className="wrap-anywhere line-clamp-2">{note.quote}</span>
  return (
    <blockquote
      className={cx(
        'mb-2 border-l-2 pl-2.5 text-muted',
        outcome === 'done' ? 'border-accent' : 'border-warning',
      )}
    >
      <p className="flex flex-wrap items-center gap-x-1.5 text-xs">
        <CornerUpLeft aria-hidden className="size-3.5" />
        <span className={cx('font-medium', outcome !== 'done' && 'text-warning')}>{t.reports[outcome]}</span>
        <Link href={href({ project, chat: note.chat })} className="ml-1.5 text-accent hover:underline">
          {t.openTask}
        </Link>
      </p>
      {note.request ? (
        <Link href={href({ project, chat, message: note.request })} className="hover:text-ink">
          {quote}
        </Link>
      ) : (
        quote
      )}
    </blockquote>
  )
}

/** Stands for the message with which a goal starts another turn. */
export function GoalTurn({ message }: { message: Message }) {
  const t = useStrings()
  return (
    <p id={message.id} className="flex items-center gap-2 text-faint text-xs">
      <Target aria-hidden className="size-3.5" />
      {t.goalTurn(message.goal_turn)}
      <span className="h-px flex-1 bg-line" />
    </p>
  )
}
