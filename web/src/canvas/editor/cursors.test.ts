import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { readCursor, writeCursor } from './cursors'

function shared(content: string) {
  const text = new Y.Doc().getText('content')
  text.insert(0, content)
  return text
}

test('a cursor follows its text, to the very end', () => {
  const text = shared('a😀b')
  const state = writeCursor({ anchor: 1, head: 4 }, text)
  text.insert(0, 'xy')
  expect(readCursor(state, text)).toEqual({ anchor: 3, head: 6 })
})

test('Yjs reads a written cursor as it is, the way stock editors do', () => {
  const text = shared('abc')
  const { anchor, head } = writeCursor({ anchor: 1, head: 3 }, text).cursor
  const indices = [anchor, head].map(
    (at) => Y.createAbsolutePositionFromRelativePosition(at, text.doc)?.index,
  )
  expect(indices).toEqual([1, 3])
})

test('a malformed state gives no cursor and leaves the document alone', () => {
  const text = shared('abc')
  const client = text.doc.clientID
  const positions = [
    null,
    'x',
    { tname: 'other' },
    { item: 1 },
    { item: { client, clock: -1 } },
    { item: { client, clock: 0.5 } },
    { item: { client, clock: 99 } },
    { item: { client: client + 1, clock: 0 } },
  ]
  for (const state of [
    null,
    1,
    { cursor: 'x' },
    ...positions.map((at) => ({ cursor: { anchor: at, head: at } })),
  ]) {
    expect(readCursor(state, text)).toBeNull()
  }
  expect([...text.doc.share.keys()]).toEqual(['content'])
})
