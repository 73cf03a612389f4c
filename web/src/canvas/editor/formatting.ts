import { markdownLanguage } from '@codemirror/lang-markdown'
import { syntaxTree } from '@codemirror/language'
import {
  type ChangeSpec,
  EditorSelection,
  type EditorState,
  type Line,
  type StateCommand,
  type TransactionSpec,
} from '@codemirror/state'
import type { SyntaxNode } from '@lezer/common'

interface Style {
  run: StateCommand
  /** Whether the text at the caret has this style. */
  isOn(state: EditorState): boolean
}

const command =
  (edit: (state: EditorState) => TransactionSpec): StateCommand =>
  ({ state, dispatch }) => {
    if (state.readOnly) return false
    dispatch(state.update(edit(state), { userEvent: 'input.format', scrollIntoView: true }))
    return true
  }

/** The selection without the white space at its ends. */
function trimmedSelection(state: EditorState): { from: number; to: number } {
  const { from, to } = state.selection.main
  const text = state.sliceDoc(from, to)
  const start = to - text.trimStart().length
  return { from: start, to: start + text.trim().length }
}

function enclosing(
  state: EditorState,
  name: string,
  { from, to } = trimmedSelection(state),
): SyntaxNode | null {
  let node: SyntaxNode | null = syntaxTree(state).resolveInner(from, 1)
  while (node && !(node.name === name && node.to >= to)) node = node.parent
  return node
}

function selectedLines(state: EditorState): Line[] {
  const { from, to } = trimmedSelection(state)
  const [first, last] = [state.doc.lineAt(from).number, state.doc.lineAt(to).number]
  const lines = Array.from({ length: last - first + 1 }, (_, offset) => state.doc.line(first + offset))
  return lines.length > 1 ? lines.filter((line) => line.text.trim()) : lines
}

const PREFIX = /^(\ufeff?[ \t]*)(#{1,6} |[-*+] \[[ xX]\] |[-*+] |\d+[.)] |> ?)?/

function prefixOf(line: Line) {
  const [, indent = '', marker = ''] = PREFIX.exec(line.text) ?? []
  const from = line.from + indent.length
  return { from, to: from + marker.length, marker }
}

/** The text to rewrite. Within one line it leaves out a heading's or an item's marker, which a model would drop. */
export function selectedPassage(state: EditorState): { from: number; to: number } {
  const { from, to } = trimmedSelection(state)
  const line = state.doc.lineAt(from)
  const marked = to <= line.to && markdownLanguage.isActiveAt(state, from)
  return { from: marked ? Math.min(to, Math.max(from, prefixOf(line).to)) : from, to }
}

function inline(name: string, mark: string): Style {
  const run = command((state) => {
    const node = enclosing(state, name)
    const { main } = state.selection
    if (node?.firstChild && node.lastChild) {
      // The shortcut pressed again at the end of what was just typed goes on in plain text.
      if (main.empty && main.head === node.lastChild.from) return { selection: { anchor: node.to } }
      return { changes: [node.firstChild, node.lastChild].map(({ from, to }) => ({ from, to })) }
    }
    const { from, to } = (main.empty && state.wordAt(main.head)) || trimmedSelection(state)
    if (from === to) {
      return { changes: { from, insert: mark + mark }, selection: { anchor: from + mark.length } }
    }
    // Emphasis cannot cross a block, so each line gets its own pair.
    const changes = state.changes(
      selectedLines(state).flatMap((line) => [
        { from: Math.max(from, prefixOf(line).to), insert: mark },
        { from: Math.min(to, line.from + line.text.trimEnd().length), insert: mark },
      ]),
    )
    const inside = (at: number) => changes.mapPos(at, at === to ? -1 : 1)
    const selection = main.empty ? { anchor: inside(main.head) } : { anchor: inside(from), head: inside(to) }
    return { changes, selection }
  })
  return { run, isOn: (state) => !!enclosing(state, name, state.selection.main) }
}

function block(pattern: RegExp, markerFor: (index: number) => string): Style {
  const run = command((state) => {
    const prefixes = selectedLines(state).map(prefixOf)
    const remove = prefixes.every(({ marker }) => pattern.test(marker))
    const edits: ChangeSpec = prefixes.map(({ from, to }, index) => ({
      from,
      to,
      insert: remove ? '' : markerFor(index),
    }))
    const changes = state.changes(edits)
    return { changes, selection: state.selection.map(changes, 1) }
  })
  return { run, isOn: ({ doc, selection }) => pattern.test(prefixOf(doc.lineAt(selection.main.from)).marker) }
}

const link = command((state) => {
  const address = enclosing(state, 'Link')?.getChild('URL')
  if (address) return { selection: EditorSelection.range(address.from, address.to) }
  const { from, to } = trimmedSelection(state)
  const placeholder = 'https://'
  return {
    changes: [
      { from, insert: '[' },
      { from: to, insert: `](${placeholder})` },
    ],
    selection: from === to ? { anchor: from + 1 } : { anchor: to + 3, head: to + 3 + placeholder.length },
  }
})

/** Enter on an empty item or quote line ends the block with a blank line, without which what follows would join it. */
export const leaveBlock: StateCommand = (target) => {
  const { doc, selection } = target.state
  const line = doc.lineAt(selection.main.head)
  const { from, to, marker } = prefixOf(line)
  const empty = /^[^#]/.test(marker) && from === line.from && line.text.trim() === marker.trim()
  if (!empty || selection.main.from !== to || enclosing(target.state, 'FencedCode')) return false
  return command(() => ({ changes: { from, to, insert: '\n' }, selection: { anchor: from + 1 } }))(target)
}

export const formats = {
  heading1: { key: 'Mod-Alt-1', ...block(/^# /, () => '# ') },
  heading2: { key: 'Mod-Alt-2', ...block(/^## /, () => '## ') },
  heading3: { key: 'Mod-Alt-3', ...block(/^### /, () => '### ') },
  bold: { key: 'Mod-b', ...inline('StrongEmphasis', '**') },
  italic: { key: 'Mod-i', ...inline('Emphasis', '*') },
  strike: { key: 'Mod-Shift-x', ...inline('Strikethrough', '~~') },
  code: { key: 'Mod-e', ...inline('InlineCode', '`') },
  link: { key: 'Mod-Shift-l', run: link, isOn: (state) => !!enclosing(state, 'Link', state.selection.main) },
  bullets: { key: 'Mod-Shift-8', ...block(/^[-*+] $/, () => '- ') },
  numbers: { key: 'Mod-Shift-7', ...block(/^\d/, (index) => `${index + 1}. `) },
  tasks: { key: 'Mod-Shift-9', ...block(/\[/, () => '- [ ] ') },
  quote: { key: 'Mod-Shift-.', ...block(/^>/, () => '> ') },
} satisfies Record<string, Style & { key: string }>

export type Format = keyof typeof formats
