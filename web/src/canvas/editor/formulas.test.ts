import { markdownLanguage } from '@codemirror/lang-markdown'
import type { MarkdownParser } from '@lezer/markdown'
import { expect, test } from 'vitest'
import { formulas } from './formulas'

const parser = (markdownLanguage.parser as MarkdownParser).configure(formulas)

test.each([
  ['A $a*b*c\\,d$ here', ['$a*b*c\\,d$']],
  ['$$\nA = P\\,(1 + r)^n\n$$', ['$$\nA = P\\,(1 + r)^n\n$$']],
  ['\\(x_1\\) and \\[y^2\\]', ['\\(x_1\\)', '\\[y^2\\]']],
  ['$$\na\n=\n- b\n$$\nAfter', ['$$\na\n=\n- b\n$$']],
  ['So $$\na\n$$', ['$$\na\n$$']],
  ['$$\nnever closed\n\n$$', []],
  ['From $5 to $10', []],
  ['Note \\[1\\], \\$x\\$ and `$y$`', []],
])('formulas in %j', (text, expected) => {
  const paragraph = parser.parse(text).topNode.firstChild
  expect(paragraph?.getChildren('Formula').map(({ from, to }) => text.slice(from, to))).toEqual(expected)
})
