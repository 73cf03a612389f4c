import { type Extension, type Range, StateEffect, StateField } from '@codemirror/state'
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view'
import type * as Y from 'yjs'
import { isRemote } from './exactText'

/** A little longer than the fade in canvas.css. */
const SHOWN_MS = 2600

const expire = StateEffect.define<number>()

/** Tints text that others have just written. */
export function arrivals(undo: Y.UndoManager): Extension {
  let latest = 0
  const tinted = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(marks, tr) {
      const expired = tr.effects.find((effect) => effect.is(expire))
      if (expired) return marks.update({ filter: (_from, _to, mark) => mark.spec.number > expired.value })
      if (!isRemote(tr) || undo.undoing || undo.redoing) return marks.map(tr.changes)
      const mark = Decoration.mark({ class: 'cm-arrived', number: ++latest })
      const add: Range<Decoration>[] = []
      tr.changes.iterChangedRanges((_fromA, _toA, from, to) => {
        if (to > from) add.push(mark.range(from, to))
      })
      return marks.map(tr.changes).update({ add })
    },
    provide: (field) => EditorView.decorations.from(field),
  })
  const expiry = EditorView.updateListener.of(({ view, transactions }) => {
    if (!transactions.some(isRemote)) return
    const effects = expire.of(latest)
    setTimeout(() => view.dispatch({ effects }), SHOWN_MS)
  })
  return [tinted, expiry]
}
