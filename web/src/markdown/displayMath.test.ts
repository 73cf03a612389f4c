import { expect, test } from 'vitest'
import { fenceDisplayMath } from './displayMath'

test.each([
  ['dollars on their own lines', '$$\na\n=\nb\n$$', '~~~math\na\n=\nb\n~~~'],
  ['brackets that hug the formula', '\\[a\n- b\\] holds', '~~~math\na\n- b\n~~~\nholds'],
  ['an opening after prose', 'So: $$\na\n$$', 'So: \n~~~math\na\n~~~'],
  ['a formula in a list item', '1. \\[\n   a\n   \\]', '1. ~~~math\n   a\n   ~~~'],
  ['a formula in a quote', '> $$\n> a\n> $$', '> ~~~math\n> a\n> ~~~'],
])('fences %s', (_name, text, fenced) => {
  expect(fenceDisplayMath(text, false)).toBe(fenced)
})

test.each([
  ['code', '```sh\necho $$\necho $$\n```'],
  ['a shorter fence inside a longer one', '````\n```\n$$\na\n$$\n````'],
  ['a formula on one line', '$$a$$\n\n\\[ b \\]'],
  ['dollars inside a sentence', 'It is $$ at lunch\nand $$ at dinner'],
  ['an opening that never closes', '$$\nand then prose'],
  ['an opening cut off by code', '$$\n```\n$$\n```'],
])('leaves %s alone', (_name, text) => {
  expect(fenceDisplayMath(text, false)).toBe(text)
})

test('a formula still being written is already a block', () => {
  expect(fenceDisplayMath('Then\n\n$$\na +', true)).toBe('Then\n\n~~~math\na +')
})
