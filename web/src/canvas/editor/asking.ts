import { type Extension, Prec, StateEffect, StateField } from '@codemirror/state'
import {
  type Command,
  Decoration,
  EditorView,
  keymap,
  showTooltip,
  type Tooltip,
  tooltips,
} from '@codemirror/view'
import { selectedPassage } from './formatting'

export const ASK_KEY = 'Mod-Enter'

const setOpen = StateEffect.define<boolean>()

/** Whether the box is open. The passage is the editor's own selection, which follows other people's edits. */
export const askIsOpen = StateField.define<boolean>({
  create: () => false,
  update(open, tr) {
    const request = tr.effects.find((effect) => effect.is(setOpen))
    return request ? request.value : open && !tr.selection && !tr.newSelection.main.empty
  },
})

export const openAsk: Command = (view) => {
  const { from, to } = selectedPassage(view.state)
  if (view.state.readOnly || from === to) return false
  view.dispatch({ effects: setOpen.of(true) })
  return true
}

export function closeAsk(view: EditorView, caret?: number) {
  view.dispatch({
    effects: setOpen.of(false),
    selection: caret === undefined ? undefined : { anchor: caret },
  })
  view.focus()
}

/** The browser drops its own highlight when the focus moves into the box. */
const passage = EditorView.decorations.compute([askIsOpen, 'selection', 'doc'], (state) => {
  if (!state.field(askIsOpen)) return Decoration.none
  const { from, to } = selectedPassage(state)
  return Decoration.set(from < to ? Decoration.mark({ class: 'cm-asked' }).range(from, to) : [])
})

/** Floats `host` under the selection, where a phone's own copy menu does not cover it. */
export function asking(host: HTMLElement): Extension {
  const create: Tooltip['create'] = () => ({ dom: host, offset: { x: -12, y: 8 }, resize: false })
  return [
    askIsOpen,
    passage,
    showTooltip.compute(['selection', 'doc'], ({ selection: { main }, readOnly, doc }) => {
      if (main.empty || readOnly) return null
      const endsAtLineStart = main.head === main.to && doc.lineAt(main.to).from === main.to
      return { pos: endsAtLineStart ? main.to - 1 : main.head, above: false, create }
    }),
    tooltips({
      tooltipSpace(view) {
        const { top, left, right, bottom } = view.scrollDOM.getBoundingClientRect()
        const aboveKeyboard = visualViewport ? visualViewport.offsetTop + visualViewport.height : bottom
        return { top, left: left + 8, right: right - 8, bottom: Math.min(bottom, aboveKeyboard) }
      },
    }),
    Prec.high(keymap.of([{ key: ASK_KEY, run: openAsk }])),
  ]
}
