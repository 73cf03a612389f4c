import { syntaxTree } from '@codemirror/language'
import type { Transaction } from '@codemirror/state'
import type { EditorView } from '@codemirror/view'
import { isRemote } from './exactText'
import { othersMoved } from './presence'

/** A large file is parsed in the background, and its lines change height when their turn comes. */
const isLateFormatting = (tr: Transaction) =>
  !tr.docChanged && syntaxTree(tr.state) !== syntaxTree(tr.startState)

/**
 * Applies transactions so that other people's edits move neither the line being typed nor the text being read.
 * CodeMirror holds the top line still when it next measures, but forgets to if another update comes first; asking for
 * coordinates makes it measure now.
 */
export function applySteadily(transactions: readonly Transaction[], view: EditorView) {
  if (!transactions.some((tr) => isRemote(tr) || isLateFormatting(tr) || (othersMoved(tr) && !tr.docChanged)))
    return view.update(transactions)
  const caretTop = () => view.coordsAtPos(view.state.selection.main.head)?.top
  const before = caretTop()
  view.update(transactions)
  const after = caretTop()
  if (!view.hasFocus || before === undefined || after === undefined) return
  const { top, bottom } = view.scrollDOM.getBoundingClientRect()
  if (before >= top && before <= bottom && Math.abs(after - before) >= 1) {
    view.scrollDOM.scrollTop += after - before
  }
}
