import { Clock, MessageCircleQuestion } from 'lucide-react'
import type { Turn } from '../../api.generated'
import { useFormat } from '../../i18n/format'
import { useLink } from '../../sync/account'
import { Spinner } from '../../ui/Spinner'
import { useToolTitle } from '../cards/titles'
import { useAwaited, useScope } from '../context'
import { useNow } from '../useNow'
import { useStrings } from './strings'
import type { Row } from './thread'

// It has the height of an answer's footer, which takes its place when the turn ends.
const LINE = '-mt-2 flex h-8 touch:h-9 shrink-0 items-center gap-2 text-muted'

const WAITS = ['answer.regenerate', 'turn.continue', 'chat.switch']

/** The head does not change when words begin, so only the answer itself shows it. */
function isWriting(answer?: Row) {
  const last = answer?.parts.at(-1)?.part
  return last?.type === 'text' && last.step === answer?.message.steps
}

export function StatusLine({ turn, rows }: { turn: Turn | null; rows: Row[] }) {
  const t = useStrings()
  const { chat } = useScope()
  const online = useLink() === 'online'
  const awaited = useAwaited(
    (command) => WAITS.includes(command.type) && 'chat_id' in command && command.chat_id === chat,
  )
  if (turn && online)
    return <Working turn={turn} answer={rows.findLast(({ message }) => message.id === turn.answer?.id)} />
  if (online || !(turn || awaited)) return null
  return (
    <p className={LINE}>
      <Clock aria-hidden className="size-3.5" />
      {turn ? t.turnOffline : t.whenOnline}
    </p>
  )
}

function Working({ turn, answer }: { turn: Turn; answer?: Row }) {
  const t = useStrings()
  const format = useFormat()
  const toolTitle = useToolTitle()
  const now = useNow()
  const stopping = useAwaited((command) => command.type === 'turn.stop' && command.turn_id === turn.id)
  const pause = (turn.retry_at ?? now) - now

  function describe() {
    if (stopping) return t.stopping
    if ((turn.phase === 'tool' || turn.phase === 'writing') && turn.detail) return toolTitle(turn.detail)
    if (turn.phase === 'retrying' && pause > 0) return t.retryIn(format.duration(Math.ceil(pause)))
    if (turn.phase === 'transcribing') return `${t.phases.transcribing} ${turn.detail}`
    return t.phases[turn.phase === 'thinking' && isWriting(answer) ? 'writing' : turn.phase]
  }
  return (
    <p className={LINE}>
      {turn.phase === 'waiting' ? (
        <MessageCircleQuestion aria-hidden className="text-warning" />
      ) : (
        <Spinner className="size-3.5 text-accent" />
      )}
      <span className="truncate">{describe()}</span>
      {pause <= 0 && (
        <span role="timer" className="shrink-0 text-faint text-xs tabular-nums">
          {format.duration(now - turn.since)}
        </span>
      )}
    </p>
  )
}
