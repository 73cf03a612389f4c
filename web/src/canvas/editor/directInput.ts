import { EditorView } from '@codemirror/view'

function replaceSelection(view: EditorView, text: string) {
  const spec = view.state.replaceSelection(text.replace(/\r\n?/g, '\n'))
  view.dispatch(spec, { userEvent: text ? 'input.type' : 'delete.selection', scrollIntoView: true })
}

/**
 * CodeMirror lets the browser edit the page and then reads the result back. When that edit splits or joins lines, the
 * reading can lose hidden syntax, or a line break far from the caret. Such input is applied to the text directly.
 */
export const directInput = EditorView.domEventHandlers({
  beforeinput({ inputType, data, cancelable }, view) {
    const text = inputType === 'insertText' ? data : inputType.startsWith('deleteContent') ? '' : null
    if (text === null || !cancelable || view.state.readOnly || view.compositionStarted) return false
    if (view.state.selection.main.empty && !/[\r\n]/.test(text)) return false
    replaceSelection(view, text)
    return true
  },
  compositionstart(_event, view) {
    if (!view.state.selection.main.empty && !view.state.readOnly) replaceSelection(view, '')
  },
})
