import { EditorView } from '@codemirror/view'
import { Sparkles } from 'lucide-react'
import { flushSync } from 'react-dom'
import type { Running } from './Editor'
import { ghosts, placeOf } from './editor/ghosts'
import { useStrings } from './strings'

function isInView(view: EditorView, position: number) {
  const { top, bottom } = view.lineBlockAt(position)
  const { scrollTop, clientHeight } = view.scrollDOM
  return clientHeight > 0 && bottom > scrollTop && top < scrollTop + clientHeight
}

/** Tells screen readers that the agent is writing, and leads there if it is out of sight. */
export function AgentWriting({ view, state, reveal }: Running & { reveal(): void }) {
  const t = useStrings()
  const [ghost] = state.field(ghosts)
  const show = () => {
    flushSync(reveal)
    const [now] = view.state.field(ghosts)
    if (now) view.dispatch({ effects: EditorView.scrollIntoView(placeOf(now), { y: 'center' }) })
  }
  return (
    <>
      <span aria-live="polite" className="sr-only">
        {ghost && t.agentWriting}
      </span>
      {ghost && !isInView(view, placeOf(ghost)) && (
        <button
          type="button"
          onClick={show}
          className="absolute top-3 left-1/2 z-20 flex h-8 touch:h-10 -translate-x-1/2 animate-late items-center gap-2 whitespace-nowrap rounded-full border bg-raised px-3.5 shadow-pop hover:bg-sunken"
        >
          <Sparkles aria-hidden className="animate-pulse text-accent" />
          {t.agentWriting}
          <span className="font-medium text-accent">{t.show}</span>
        </button>
      )}
    </>
  )
}
