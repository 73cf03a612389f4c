import { Ban, Check, CircleDashed, CircleX, Clock, MessageCircleQuestion, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Turn } from '../api.generated'
import { href, usePlace } from '../app/place'
import { useToolTitle } from '../chat/cards/titles'
import { useStrings as useTranscriptStrings } from '../chat/transcript/strings'
import { useNow } from '../chat/useNow'
import { useFormat } from '../i18n/format'
import { useOutbox } from '../sync/account'
import { type Command, useSend } from '../sync/commands'
import { IconButton } from '../ui/Button'
import { cx } from '../ui/cx'
import { Spinner } from '../ui/Spinner'
import { useStrings } from './strings'

const STATES = {
  queued: [Clock, 'text-faint'],
  working: [Spinner, 'text-accent'],
  waiting: [MessageCircleQuestion, 'text-warning'],
  done: [Check, 'text-success'],
  partial: [CircleDashed, 'text-warning'],
  stopped: [Ban, 'text-faint'],
  unstarted: [CircleX, 'text-danger'],
} as const

export type State = keyof typeof STATES

export const stateOfTurn = (turn: Turn | null): State =>
  turn?.phase === 'waiting' ? 'waiting' : turn?.phase === 'queued' && !turn.steps ? 'queued' : 'working'

interface Props {
  project: string
  /** Its own chat, once it has one. */
  chat: string | null
  title: string
  note?: ReactNode
  state: State
  turn: Turn | null
  /** What cancels it, for someone who may. */
  cancel?: Command
  children?: ReactNode
}

/** One line on a subagent or a task: what it is and how it is getting on. Its title opens its chat. */
export function Progress({ project, chat, title, note, state, turn, cancel, children }: Props) {
  const t = useStrings()
  const file = usePlace()?.file
  const [Icon, colour] = STATES[state]
  return (
    <div className="flex min-h-9 items-center gap-2 py-1">
      <Icon aria-hidden className={cx('size-3.5 shrink-0', colour)} />
      <div className="min-w-0 flex-1">
        {chat ? (
          <Link href={href({ project, chat, file })} className="block truncate font-medium hover:underline">
            {title}
          </Link>
        ) : (
          <p className="truncate font-medium text-muted">{title}</p>
        )}
        {note && <p className="wrap-anywhere line-clamp-2 text-faint text-xs">{note}</p>}
      </div>
      <span className={cx('max-w-[45%] truncate text-xs', state === 'working' ? 'text-muted' : colour)}>
        {state === 'working' && turn ? <Doing turn={turn} /> : t.states[state]}
      </span>
      {cancel && <Cancel command={cancel} label={t.cancel(title)} />}
      {children}
    </div>
  )
}

function Doing({ turn }: { turn: Turn }) {
  // The head alone cannot tell thinking from writing.
  const phases = { ...useTranscriptStrings().phases, thinking: useStrings().states.working }
  const toolTitle = useToolTitle()
  const format = useFormat()
  const seconds = turn.worked + useNow() - turn.since
  const isTool = (turn.phase === 'tool' || turn.phase === 'writing') && turn.detail
  return (
    <>
      {isTool ? toolTitle(turn.detail) : phases[turn.phase]}{' '}
      <span className="text-faint tabular-nums">{format.duration(seconds)}</span>
    </>
  )
}

function Cancel({ command, label }: { command: Command; label: string }) {
  const send = useSend()
  const awaited = useOutbox().some(
    (sent) =>
      !sent.done && Object.entries(command).every(([key, value]) => Reflect.get(sent.command, key) === value),
  )
  return (
    <IconButton
      size="sm"
      icon={X}
      label={label}
      disabled={awaited}
      className="-mr-1.5"
      onClick={() => send(command)}
    />
  )
}
