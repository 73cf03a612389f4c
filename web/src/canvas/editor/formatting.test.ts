import { markdownLanguage } from '@codemirror/lang-markdown'
import { ensureSyntaxTree } from '@codemirror/language'
import { EditorState } from '@codemirror/state'
import { expect, test } from 'vitest'
import { type Format, formats } from './formatting'

/** Applies a format to text whose selection is written between ‹ and ›, and writes the result likewise. */
function apply(format: Format, marked: string): string {
  const selection = { anchor: marked.indexOf('‹'), head: marked.indexOf('›') - 1 }
  let state = EditorState.create({
    doc: marked.replace(/[‹›]/g, ''),
    selection,
    extensions: markdownLanguage,
  })
  ensureSyntaxTree(state, state.doc.length, Number.POSITIVE_INFINITY)
  formats[format].run({ state: state.update().state, dispatch: (tr) => (state = tr.state) })
  const { from, to } = state.selection.main
  return `${state.sliceDoc(0, from)}‹${state.sliceDoc(from, to)}›${state.sliceDoc(to)}`
}

test.each<[Format, string, string]>([
  ['bold', 'a ‹word ›b', 'a **‹word›** b'],
  ['bold', 'a **‹word›** b', 'a ‹word› b'],
  ['bold', 'сло‹›во', '**сло‹›во**'],
  ['bold', 'a ‹›', 'a **‹›**'],
  ['bold', '**done‹›**', '**done**‹›'],
  ['bold', '- ‹one\n\n- two›', '- **‹one**\n\n- **two›**'],
  ['italic', '**‹word›**', '***‹word›***'],
  ['link', '‹here›', '[here](‹https://›)'],
  ['heading2', '# Ti‹›tle', '## Ti‹›tle'],
  ['heading2', '## Ti‹›tle', 'Ti‹›tle'],
  ['bullets', '‹›', '- ‹›'],
  ['numbers', '‹a\n\n- b\n›c', '1. ‹a\n\n2. b\n›c'],
  ['tasks', '  - [x] a‹›', '  a‹›'],
])('%s turns %j into %j', (format, before, after) => {
  expect(apply(format, before)).toBe(after)
})
