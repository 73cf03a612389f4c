import type { Element } from 'hast'
import { expect, test } from 'vitest'
import { blocksOf, growingBlocks } from './blocks'

const shape = (blocks: Element[]) =>
  JSON.stringify(blocks, (key, value) => (key === 'position' || key === 'data' ? undefined : value))

const PIECES = [
  'Plain **bold** words.',
  '# Heading',
  'Title\n===',
  '1. one\n\n2. two\n\n   more',
  ' - indented\n - list',
  '> quoted\n> - item',
  '| a | b |\n|---|--:|\n| 1 | 2 |',
  '```js\nconst a = 1\n\nconst b = 2\n```',
  '    code\n\n    more code',
  '---',
]

test.each(['\n', '\n\n', '\r\n\r\n'])('a growing text ends up as if read whole, joined by %j', (gap) => {
  for (const pieces of [PIECES, PIECES.toReversed()]) {
    const text = [...pieces, '', 'The end.'].join(gap)
    const read = growingBlocks()
    for (let length = 0; length < text.length; length++) read(text.slice(0, length))
    expect(shape(read(text))).toBe(shape(blocksOf(text)))
  }
})

test('a finished block keeps its identity, until the text before it changes', () => {
  const read = growingBlocks()
  const [first] = read('One.\n\nTw')
  expect(read('One.\n\nTwo.\n\nThree')[0]).toBe(first)
  expect(shape(read('Other.\n\nText'))).toBe(shape(blocksOf('Other.\n\nText')))
})

test('open emphasis is closed, and only an open fence is marked', () => {
  expect(shape(growingBlocks()('Some **bo'))).toBe(shape(blocksOf('Some **bo**')))
  expect(shape(growingBlocks()('- item\n  ```js\n  a'))).toContain('dataOpen')
  expect(shape(growingBlocks()('- item\n  ```js\n  a\n  ```\n'))).not.toContain('dataOpen')
})
