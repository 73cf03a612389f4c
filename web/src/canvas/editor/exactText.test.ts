import { insertNewlineAndIndent } from '@codemirror/commands'
import { markdownLanguage } from '@codemirror/lang-markdown'
import { EditorState } from '@codemirror/state'
import { expect, test } from 'vitest'
import { ySyncAnnotation } from 'y-codemirror.next'
import { exactText, skipByteOrderMark } from './exactText'

const open = (doc: string, anchor = 0) =>
  EditorState.create({ doc, selection: { anchor }, extensions: exactText })

test('the editor holds exactly the characters of the file', () => {
  const text = '\ufeffa\r\nb\rc\n\u2028d'
  expect(open(text).doc.toString()).toBe(text)
})

test.each([
  ['typed lines take the ending in use', { from: 1, insert: '\nx\n' }, 'a\r\nx\r\n\r\nb'],
  ['Backspace removes a whole ending', { from: 2, to: 3 }, 'ab'],
  ['Delete removes a whole ending', { from: 1, to: 2 }, 'ab'],
  ['replacing a line keeps its ending', { from: 0, to: 2, insert: 'x' }, 'x\r\nb'],
  ['a line added at the end of a line', { from: 2, insert: '\nx' }, 'a\r\nx\r\nb'],
])('with CRLF, %s', (_name, changes, result) => {
  expect(open('a\r\nb').update({ changes }).newDoc.toString()).toBe(result)
})

test('Enter at the end of a CRLF line opens a line and puts the caret on it', () => {
  let state = open('a\r\nb', 1)
  insertNewlineAndIndent({ state, dispatch: (tr) => (state = tr.state) })
  expect([state.doc.toString(), state.selection.main.head]).toEqual(['a\r\n\r\nb', 3])
})

test("other people's changes are applied as they are", () => {
  const tr = open('a\r\nb').update({
    changes: { from: 2, to: 3, insert: 'x\n' },
    annotations: ySyncAnnotation.of({}),
  })
  expect(tr.newDoc.toString()).toBe('a\rx\nb')
})

test('the caret steps over a line ending and stays after the byte order mark', () => {
  const moved = (from: number, anchor: number) =>
    open('\ufeffa\r\nb', from).update({ selection: { anchor } }).newSelection.main.head
  expect([moved(2, 3), moved(4, 3), moved(1, 0)]).toEqual([4, 2, 1])
})

test('a change to half of an emoji becomes a change to all of it', () => {
  const tr = open('a😀b').update({ changes: { from: 2, to: 3, insert: '😁'[1] } })
  const changes: unknown[] = []
  tr.changes.iterChanges((from, to, _fromB, _toB, text) => changes.push([from, to, text.toString()]))
  expect(changes).toEqual([[1, 3, '😁']])
})

test('a heading after a byte order mark is a heading', () => {
  const tree = markdownLanguage.parser.configure(skipByteOrderMark).parse('\ufeff# Title\r\n\r\ntext')
  expect(tree.toString()).toBe('Document(ATXHeading1(HeaderMark),Paragraph)')
})
