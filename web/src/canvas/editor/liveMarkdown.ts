import { indentLess, indentMore } from '@codemirror/commands'
import {
  deleteMarkupBackward,
  insertNewlineContinueMarkupCommand,
  markdownLanguage,
  pasteURLAsLink,
} from '@codemirror/lang-markdown'
import { indentUnit, Language, syntaxTree } from '@codemirror/language'
import { type Extension, Prec } from '@codemirror/state'
import { type Command, Decoration, EditorView, keymap, ViewPlugin, type ViewUpdate } from '@codemirror/view'
import { type MarkdownParser, parseCode } from '@lezer/markdown'
import { safeUrl } from '../../markdown/targets'
import { decorate } from './decorate'
import { skipByteOrderMark } from './exactText'
import { formats, leaveBlock } from './formatting'
import { formulas } from './formulas'
import { codeParser, htmlParser } from './grammars'
import { toggleTask } from './listMarkers'
import { pictureSource } from './pictures'
import { othersMoved } from './presence'
import { windowed } from './windowed'

class Formatting {
  decorations: ReturnType<typeof decorate>
  /** While the mouse is down nothing is revealed, or the text would move under the pointer. */
  #dragging = false
  #stale = false

  constructor(view: EditorView) {
    this.decorations = Formatting.#build(view)
  }

  static #build(view: EditorView) {
    const { anchor, head } = view.state.selection.main
    return decorate(view.state, view.viewport, view.hasFocus && !view.state.readOnly ? [anchor, head] : [])
  }

  update(update: ViewUpdate) {
    const reparsed = syntaxTree(update.state) !== syntaxTree(update.startState)
    this.#stale ||= update.selectionSet || update.focusChanged || othersMoved(update)
    this.#stale ||= update.state.facet(pictureSource) !== update.startState.facet(pictureSource)
    if (update.docChanged || update.viewportChanged || reparsed || (this.#stale && !this.#dragging)) {
      this.decorations = Formatting.#build(update.view)
      this.#stale = false
    }
  }

  holdUntilRelease(view: EditorView) {
    this.#dragging = true
    const released = new AbortController()
    const release = () => {
      released.abort()
      this.#dragging = false
      // After a tap CodeMirror has yet to read the new caret, and any update would put the old one back.
      if (this.#stale) view.dispatch({})
    }
    for (const type of ['mouseup', 'dragend']) addEventListener(type, release, { signal: released.signal })
  }
}

const formatting = ViewPlugin.fromClass(Formatting, {
  decorations: (plugin) => plugin.decorations.inner,
  provide: (plugin) =>
    EditorView.outerDecorations.of((view) => view.plugin(plugin)?.decorations.outer ?? Decoration.none),
  eventHandlers: {
    mousedown(event, view) {
      if (event.button !== 0) return false
      const link = (event.target as Element).closest<HTMLElement>('[data-address]')
      const url = safeUrl(link?.dataset.address ?? '')
      if (url && (event.metaKey || event.ctrlKey || view.state.readOnly)) {
        open(url, '_blank', 'noopener,noreferrer')
        return true
      }
      this.holdUntilRelease(view)
      return false
    },
  },
})

/** Outside a list, Tab moves the focus on as it does anywhere else. */
const inList =
  (run: Command): Command =>
  (view) =>
    [formats.bullets, formats.numbers, formats.tasks].some(({ isOn }) => isOn(view.state)) && run(view)

// The package's own `markdown()` would bring the grammars of HTML, CSS and JavaScript along.
const parser = markdownLanguage.parser as MarkdownParser
const extensions = [skipByteOrderMark, formulas, parseCode({ codeParser, htmlParser })]
const language = new Language(markdownLanguage.data, parser.configure(extensions), [], 'markdown')

/** Markdown with its formatting shown in place. */
export const liveMarkdown: Extension = [
  language,
  windowed(language),
  pasteURLAsLink,
  formatting,
  // Deep enough to nest under a numbered item as well as a bullet.
  indentUnit.of('    '),
  Prec.high(
    keymap.of([
      ...Object.values(formats).map(({ key, run }) => ({ key, run, preventDefault: true })),
      { key: 'Enter', run: leaveBlock },
      { key: 'Enter', run: insertNewlineContinueMarkupCommand({ nonTightLists: false }) },
      { key: 'Backspace', run: deleteMarkupBackward },
      { key: 'Tab', run: inList(indentMore), shift: inList(indentLess) },
      { key: 'Mod-Shift-Enter', run: (view) => toggleTask(view, view.state.selection.main.head) },
    ]),
  ),
  EditorView.editorAttributes.of({ class: 'cm-prose' }),
  EditorView.contentAttributes.of({ spellcheck: 'true', autocorrect: 'on', autocapitalize: 'sentences' }),
]
