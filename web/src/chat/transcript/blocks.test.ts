import { expect, test } from 'vitest'
import { blocksOf } from './blocks'

const text = { type: 'text' }
const notice = { type: 'notice' }
const tool = (name: string, status: string) => ({ type: 'tool', name, status, replies: [] })

const grouped = (...parts: object[]) =>
  blocksOf(parts.map((part, index) => ({ key: `${index}`, index, part }))).map(
    (block) => `${block.kind} ${block.parts.map(({ index }) => index)}`,
  )

test('text that a retry cut in two reads as one text', () => {
  expect(grouped(text, notice, text, tool('read_file', 'done'), text)).toEqual([
    'text 0,2',
    'notice 1',
    'tools 3',
    'text 4',
  ])
})

test('approvals share a card only with calls of the same tool', () => {
  const remove = tool('delete_file', 'approval')
  expect(grouped(remove, tool('publish', 'approval'), remove)).toEqual(['approval 0,2', 'approval 1'])
})
