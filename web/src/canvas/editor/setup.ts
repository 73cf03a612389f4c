import { defaultKeymap, indentWithTab } from '@codemirror/commands'
import { bracketMatching, syntaxHighlighting } from '@codemirror/language'
import { search, searchKeymap } from '@codemirror/search'
import { EditorState, type Extension, Prec } from '@codemirror/state'
import { EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view'
import type { Replica } from '@plait/sync'
import { yCollab, yUndoManagerKeymap } from 'y-codemirror.next'
import type * as Y from 'yjs'
import type { Person } from '../../api.generated'
import { highlighter } from '../../markdown/highlighter'
import { MOD } from '../../ui/media'
import { extensionOf, isMarkdown } from '../kinds'
import type { useStrings } from '../strings'
import { arrivals } from './arrivals'
import { asking } from './asking'
import { directInput } from './directInput'
import { exactText } from './exactText'
import type { Grammars } from './grammars'
import { liveMarkdown } from './liveMarkdown'
import { presence } from './presence'

interface Parts {
  replica: Replica
  text: Y.Text
  undo: Y.UndoManager
  nameOf(person: Person): string
  /** Elements that CodeMirror places and React fills. */
  hosts: { ask: HTMLElement; find: HTMLElement }
}

/** What stays the same for as long as one shared text is open. */
export function sharedEditing({ replica, text, undo, nameOf, hosts }: Parts): Extension {
  return [
    exactText,
    directInput,
    yCollab(text, null, { undoManager: undo }),
    presence(replica, text, nameOf),
    arrivals(undo),
    asking(hosts.ask),
    search({ createPanel: () => ({ dom: hosts.find, top: true }) }),
    syntaxHighlighting(highlighter),
    EditorView.lineWrapping,
    EditorView.scrollMargins.of(() => ({ top: 24, bottom: 48 })),
    keymap.of([
      ...yUndoManagerKeymap,
      ...searchKeymap.filter(({ key }) => ['Mod-f', 'F3', 'Mod-g', 'Escape'].includes(key ?? '')),
      ...defaultKeymap,
    ]),
  ]
}

/** Undo works on the shared text directly, so it has to be held back by itself. */
const noUndo = Prec.highest(keymap.of(yUndoManagerKeymap.map((binding) => ({ ...binding, run: () => true }))))

/** What follows the file's name, the person's rights and their language. */
export function presentation(
  path: string,
  editable: boolean,
  t: ReturnType<typeof useStrings>,
  grammars: Grammars | null,
): Extension {
  return [
    isMarkdown(path)
      ? liveMarkdown
      : [
          grammars?.languageNamed(extensionOf(path)) ?? [],
          lineNumbers(),
          bracketMatching(),
          // Escape and then Tab still leaves the editor.
          keymap.of([indentWithTab]),
        ],
    editable ? [] : [EditorState.readOnly.of(true), EditorView.editable.of(false), noUndo],
    placeholder(editable ? t.placeholder : t.empty),
    EditorState.phrases.of({ ...t.phrases, 'Ctrl+click to open': t.openLink(MOD) }),
    EditorView.contentAttributes.of({ 'aria-label': path, tabindex: '0' }),
  ]
}
