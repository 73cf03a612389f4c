import { Network } from 'lucide-react'
import { useMemo } from 'react'
import type { Message, ToolPart } from '../api.generated'
import { parseArguments } from '../chat/cards/titles'
import { useScope } from '../chat/context'
import { Rendered } from '../chat/Rendered'
import type { Placed } from '../chat/text'
import { Prose } from '../chat/transcript/Answer'
import { ChildCards } from './ChildCards'
import { useLastAnswer, useTurn } from './child'
import { Progress, type State, stateOfTurn } from './Progress'
import { useStrings } from './strings'

type Call = Placed<ToolPart>

const isOpen = ({ part }: Call) => part.status === 'pending' || part.status === 'running'

/** The subagents of one step: a list or, in a round of a poll or council, their answers side by side. */
export function Subagents({ message, calls }: { message: Message; calls: Call[] }) {
  const t = useStrings()
  const mode = message.panel?.mode
  const round = (mode === 'poll' || mode === 'council') && t.rounds[mode][calls[0]?.part.step ?? 0]
  const heading = (
    <h3 className="flex h-9 items-center gap-2 text-muted">
      <Network aria-hidden />
      <span className="flex-1 truncate">{round || t.subagents}</span>
      <span className="text-faint text-xs tabular-nums">
        {t.finished(calls.filter((call) => !isOpen(call)).length, calls.length)}
      </span>
    </h3>
  )
  return round ? (
    <section aria-label={round}>
      {heading}
      <ul className="grid grid-cols-[repeat(auto-fit,minmax(min(100%,13.5rem),1fr))] gap-2">
        {calls.map((call) => (
          <Subagent key={call.key} message={message.id} call={call} speaks />
        ))}
      </ul>
    </section>
  ) : (
    <section aria-label={t.subagents} className="rounded-xl border px-3">
      {heading}
      <ul>
        {calls.map((call) => (
          <Subagent key={call.key} message={message.id} call={call} />
        ))}
      </ul>
    </section>
  )
}

function stateOfEnded({ status, child }: ToolPart): State {
  if (status === 'pending') return 'queued'
  if (status === 'cancelled') return 'stopped'
  return status === 'done' ? 'done' : child ? 'partial' : 'unstarted'
}

function Subagent({ message, call, speaks }: { message: string; call: Call; speaks?: boolean }) {
  const t = useStrings()
  const { project, chat, canEdit, files, folder, openFile } = useScope()
  const { part } = call
  const given = useMemo(() => parseArguments(part.arguments), [part.arguments])
  const title = (typeof given?.title === 'string' && given.title.trim()) || t.subagents
  const agent = typeof given?.agent === 'string' && given.agent !== title && given.agent
  const turn = useTurn(part.status === 'running' ? part.child : null)
  const state = part.status === 'running' ? stateOfTurn(turn) : stateOfEnded(part)
  const cancel = { type: 'tool.cancel', chat_id: chat, message_id: message, part: call.index } as const
  return (
    <li
      className={
        speaks ? `min-w-0 rounded-xl border px-3 ${state === 'waiting' ? 'col-span-full' : ''}` : 'border-t'
      }
    >
      <Progress
        project={project}
        chat={part.child}
        title={title}
        note={state === 'unstarted' ? part.result : agent}
        state={state}
        turn={turn}
        cancel={canEdit && isOpen(call) ? cancel : undefined}
      />
      {speaks && part.child && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        <div tabIndex={0} className="max-h-96 overflow-y-auto pb-3 empty:hidden [&_.markdown]:text-sm">
          {/* A report that is whole is in this chat too, and so on this device when it is offline. */}
          {state === 'done' && !part.result.includes('read_result') && !part.changes.length ? (
            <Rendered
              text={part.result}
              streaming={false}
              files={files}
              from={folder}
              onOpenFile={openFile}
            />
          ) : (
            <Speech chat={part.child} />
          )}
        </div>
      )}
      {state === 'waiting' && part.child && <ChildCards chat={part.child} title={title} />}
    </li>
  )
}

function Speech({ chat }: { chat: string }) {
  const row = useLastAnswer(chat)
  const parts = useMemo(
    () => row?.parts.filter(({ part }) => part.type === 'text').slice(-1) ?? [],
    [row?.parts],
  )
  return row ? <Prose doc={row.doc} parts={parts} streaming={row.message.status === 'streaming'} /> : null
}
