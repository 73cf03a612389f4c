import { useMemo } from 'react'
import { ScopeContext, useScope } from '../chat/context'
import { Blocks } from '../chat/transcript/Answer'
import { blocksOf } from '../chat/transcript/blocks'
import { useLastAnswer } from './child'
import { useStrings } from './strings'

const OPEN = ['question', 'approval']

/** What a subagent or a task waits on. These are the cards of its own chat, so an answer here is an answer there. */
export function ChildCards({ chat, title }: { chat: string; title: string }) {
  const t = useStrings()
  const outer = useScope()
  const scope = useMemo(() => ({ ...outer, chat }), [outer, chat])
  const row = useLastAnswer(chat)
  if (!row) return null
  const open = row.parts.filter(
    ({ part }) =>
      part.type === 'tool' && (OPEN.includes(part.status) || (part.status === 'running' && part.child)),
  )
  return (
    <section aria-label={t.asks(title)} className="grid grid-cols-1 gap-2.5 pb-3">
      <ScopeContext value={scope}>
        <Blocks row={row} blocks={blocksOf(open)} />
      </ScopeContext>
    </section>
  )
}
