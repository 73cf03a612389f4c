import {
  type ChangeSpec,
  EditorSelection,
  EditorState,
  type Extension,
  type Text,
  Transaction,
  type TransactionSpec,
} from '@codemirror/state'
import {
  type Command,
  Decoration,
  EditorView,
  type KeyBinding,
  keymap,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from '@codemirror/view'
import type { MarkdownConfig } from '@lezer/markdown'
import { ySyncAnnotation } from 'y-codemirror.next'

const BOM = '\ufeff'

const around = (doc: Text, at: number) => (at > 0 ? doc.sliceString(at - 1, at + 1) : '')
const insideLineEnd = (doc: Text, at: number) => around(doc, at) === '\r\n'
const insideCharacter = (doc: Text, at: number) => /^[\ud800-\udbff][\udc00-\udfff]$/.test(around(doc, at))

/** Whether the change came from the shared text rather than from this editor. */
export const isRemote = (tr: Transaction) => tr.annotation(ySyncAnnotation) !== undefined

/** Browsers report swapping one emoji for another as a change to its second half, which the server refuses. */
function wholeCharacters(tr: Transaction): TransactionSpec {
  if (!tr.docChanged || isRemote(tr)) return tr
  const changes: ChangeSpec[] = []
  let widened = false
  tr.changes.iterChangedRanges((fromA, toA, fromB, toB) => {
    const left = Number(insideCharacter(tr.startState.doc, fromA))
    const right = Number(insideCharacter(tr.startState.doc, toA))
    widened ||= left + right > 0
    const insert = tr.newDoc.sliceString(fromB - left, toB + right).replace(/\p{Surrogate}/gu, '\ufffd')
    changes.push({ from: fromA - left, to: toA + right, insert })
  })
  if (!widened) return tr
  const { effects, scrollIntoView, newSelection } = tr
  const userEvent = tr.annotation(Transaction.userEvent)
  return { changes, selection: newSelection, effects, scrollIntoView, userEvent }
}

/** Makes CRLF behave as one character, and gives new lines the ending that the file already uses. */
function wholeLineEnds(tr: Transaction): TransactionSpec | TransactionSpec[] {
  if (!tr.docChanged || isRemote(tr)) return tr
  const [before, after] = [tr.startState.doc, tr.newDoc]
  const crlf = insideLineEnd(before, before.line(1).to)
  const changes: ChangeSpec[] = []
  tr.changes.iterChanges((fromA, toA, fromB, toB, inserted) => {
    for (const { index } of crlf ? inserted.toString().matchAll(/\n/g) : []) {
      if (!insideLineEnd(after, fromB + index)) changes.push({ from: fromB + index, insert: '\r' })
    }
    if (insideLineEnd(before, fromA) && !insideLineEnd(after, fromB)) {
      changes.push({ from: fromB - 1, to: fromB })
    }
    if (insideLineEnd(before, toA) && !insideLineEnd(after, toB)) {
      const deletedTheEnding = toA - fromA === 1 && inserted.length === 0
      changes.push(deletedTheEnding ? { from: toB, to: toB + 1 } : { from: toB, insert: '\r' })
    }
  })
  return changes.length ? [tr, { changes, sequential: true }] : tr
}

/** Keeps the caret out of a line ending and after the byte order mark. */
function visibleCaret(tr: Transaction): TransactionSpec | TransactionSpec[] {
  if (!tr.selection && !tr.docChanged) return tr
  const { newDoc, newSelection } = tr
  const steppedFrom =
    tr.docChanged || tr.isUserEvent('select.pointer') ? -1 : tr.startState.selection.main.head
  const settle = (at: number) => {
    if (at === 0 && newDoc.sliceString(0, 1) === BOM) return 1
    if (!insideLineEnd(newDoc, at)) return at
    return at === steppedFrom + 1 ? at + 1 : at - 1
  }
  const { anchor, head } = newSelection.main
  if (settle(anchor) === anchor && settle(head) === head) return tr
  return [tr, { selection: EditorSelection.single(settle(anchor), settle(head)), sequential: true }]
}

/** From just before a CRLF, the move to the end of the line would look like a step onto the next one. */
const stayAtLineEnd = keymap.of(
  [{ key: 'End' }, { mac: 'Cmd-ArrowRight' }, { mac: 'Ctrl-e' }].map((keys): KeyBinding => {
    const atEnd: Command = ({ state }) => insideLineEnd(state.doc, state.selection.main.head + 1)
    const run: Command = (view) => {
      if (atEnd(view)) view.dispatch({ selection: { anchor: view.state.selection.main.head } })
      return atEnd(view)
    }
    return { ...keys, run, shift: atEnd }
  }),
)

const invisibles = new MatchDecorator({ regexp: /\r$|^\ufeff/g, decoration: Decoration.replace({}) })

const hideInvisibles = ViewPlugin.define(
  (view) => ({
    hidden: invisibles.createDeco(view),
    update(update: ViewUpdate) {
      if (update.docChanged || update.viewportChanged) this.hidden = invisibles.createDeco(update.view)
    },
  }),
  { decorations: (plugin) => plugin.hidden },
)

/**
 * CodeMirror normally folds CRLF into one position, which would shift every later offset against the shared text.
 * Here the editor holds exactly the document's characters and only hides the ones that nobody types.
 */
export const exactText: Extension = [
  EditorState.lineSeparator.of('\n'),
  // Filters run from last to first.
  [visibleCaret, wholeLineEnds, wholeCharacters].map((filter) => EditorState.transactionFilter.of(filter)),
  EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?/g, '\n')),
  stayAtLineEnd,
  hideInvisibles,
]

export const startOfText = (text: string) => (text.startsWith(BOM) ? 1 : 0)

/** Lets the first line be a heading or a list though a byte order mark precedes it. */
export const skipByteOrderMark: MarkdownConfig = {
  parseBlock: [
    {
      name: 'ByteOrderMark',
      before: 'LinkReference',
      parse(context, line) {
        if (context.lineStart > 0 || line.pos > 0 || !line.text.startsWith(BOM)) return false
        line.moveBase(1)
        return null
      },
    },
  ],
}
