import { type Extension, type Range, StateEffect, StateField } from '@codemirror/state'
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view'
import { ySyncAnnotation } from 'y-codemirror.next'
import type * as Y from 'yjs'

/** A little longer than the fade in canvas.css. */
const SHOWN_MS = 2600

const expire = StateEffect.define<Decoration>()

/** Tints text that others have just written. */
export function arrivals(undo: Y.UndoManager): Extension {
  const add = StateEffect.define<Range<Decoration>[]>()
  const tinted = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(marks, tr) {
      let next = marks.map(tr.changes)
      for (const effect of tr.effects) {
        if (effect.is(add)) next = next.update({ add: effect.value })
        if (effect.is(expire)) next = next.update({ filter: (_from, _to, mark) => mark !== effect.value })
      }
      return next
    },
    provide: (field) => EditorView.decorations.from(field),
  })
  const tint = EditorView.updateListener.of(({ view, changes, transactions }) => {
    if (undo.undoing || undo.redoing || !transactions.some((tr) => tr.annotation(ySyncAnnotation))) return
    const mark = Decoration.mark({ class: 'cm-arrived' })
    const ranges: Range<Decoration>[] = []
    changes.iterChangedRanges((_fromA, _toA, from, to) => {
      if (to > from) ranges.push(mark.range(from, to))
    })
    if (!ranges.length) return
    view.dispatch({ effects: add.of(ranges) })
    setTimeout(() => view.dispatch({ effects: expire.of(mark) }), SHOWN_MS)
  })
  return [tinted, tint]
}
