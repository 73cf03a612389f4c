import { Text } from '@codemirror/state'
import { expect, test } from 'vitest'
import { freshStart } from './windowed'

const FILLER = 'A paragraph.\n\n```\ncode\n```\n\n'.repeat(500)

/** The line at which parsing starts, to reach the mark in `text`. */
function startFor(text: string) {
  const doc = Text.of((FILLER + text).split('\n'))
  const start = freshStart(doc, FILLER.length + text.indexOf('§'))
  return start === null ? null : doc.lineAt(start).text
}

test.each([
  ['a paragraph', 'First\n\nSecond\ngoes § on', 'Second'],
  ['a table', '| a |\n|---|\n| § |', '| a |'],
  ['a nested list', '- one\n- two\n\n    - §', '- two'],
  ['code that looks like Markdown', '````md\n```\n\n# Not a heading\n\n§', '````md'],
  ['text after code', '~~~\n```\n~~~\n\n```inline``` span\n\nAfter §', 'After §'],
  ['a block too long to look back through', `${'| a |\n'.repeat(6000)}§`, null],
])('parsing for %s starts where the meaning is certain', (_name, text, expected) => {
  expect(startFor(text)).toBe(expected)
})
