import { type EditorState, StateEffect, StateField } from '@codemirror/state'
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view'
import { useEffect, useRef } from 'react'
import { placesOf, type Span } from './places'
import type { Sought } from './sought'

const mark = Decoration.mark({ tagName: 'mark', class: 'search-match' })
const setMarks = StateEffect.define<Span[]>()

/** Marks, since a selection would be replaced by the next key. They go when the person moves the caret. */
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(old, tr) {
    const spans = tr.effects.find((effect) => effect.is(setMarks))?.value
    if (spans) return Decoration.set(spans.flatMap(([from, to]) => (from < to ? mark.range(from, to) : [])))
    return tr.isUserEvent('select') || tr.isUserEvent('input') ? Decoration.none : old.map(tr.changes)
  },
  provide: (field) => EditorView.decorations.from(field),
})

/** The text may have changed since it was indexed, so the words count for more than the line. */
function find({ doc }: EditorState, { line, words }: Sought): { spans: Span[]; best?: Span } {
  const { from, to, text } = doc.line(Math.min(line, doc.lines))
  if (!words.length) return { spans: [[from, to]], best: [from, to] }
  const { spans, best } = placesOf(text, words)
  const placed = ([start, end]: Span): Span => [from + start, from + end]
  return best ? { spans: spans.map(placed), best: placed(best) } : placesOf(doc.toString(), words)
}

/** Goes to what is sought, once. A text that lacks it may still be catching up with the server. */
export function useSoughtInEditor(
  view: EditorView | undefined,
  sought: Sought | undefined,
  hidden: boolean,
  reveal: () => void,
) {
  const shown = useRef<Sought>(undefined)
  const revealed = useRef<Sought>(undefined)
  useEffect(() => {
    if (!view || !sought || shown.current === sought) return
    if (hidden && revealed.current !== sought) reveal()
    revealed.current = sought
    if (hidden) return
    const { spans, best } = find(view.state, sought)
    if (best || view.hasFocus) shown.current = sought
    if (!best) return
    if (!view.state.field(marks, false)) view.dispatch({ effects: StateEffect.appendConfig.of(marks) })
    view.dispatch({
      selection: { anchor: best[0] },
      effects: [setMarks.of(spans), EditorView.scrollIntoView(best[0], { y: 'center' })],
    })
  })
}
