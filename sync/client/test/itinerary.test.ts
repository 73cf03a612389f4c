import { expect, test } from 'vitest'
import { itinerary } from '../src/itinerary.ts'
import { Outbox } from '../src/outbox.ts'
import type { CommandEntry } from '../src/work.ts'

/** A string is an edit to that document. */
function stepsOf(...work: (string | (Partial<CommandEntry> & { id: string }))[]): string[][] {
  const outbox = new Outbox()
  const plain = { command: {}, bytes: 0, at: 0, creates: [], afterDocs: [], afterCommands: [], uploads: [] }
  outbox.apply({
    add: work.map((each, order) =>
      typeof each === 'string'
        ? { kind: 'edit', key: `${order}`, order, doc: each, update: new Uint8Array() }
        : { kind: 'command', key: `${order}`, order, ...plain, ...each },
    ),
  })
  return itinerary(outbox).steps.map(({ edited, commands }) => [...edited, ...commands.map(({ id }) => id)])
}

test('lanes go side by side, each in order, and a command without one waits for nothing', () => {
  expect(
    stepsOf(
      { id: 'a1', lane: 'a' },
      { id: 'a2', lane: 'a' },
      { id: 'b1', lane: 'b' },
      { id: 'stop' },
      { id: 'read' },
    ),
  ).toEqual([['a1', 'b1', 'stop', 'read'], ['a2']])
})

test('edits follow the command that creates their document, and precede those that read it', () => {
  expect(
    stepsOf('old', { id: 'create', creates: ['new'] }, 'new', { id: 'ask', afterDocs: ['old', 'new'] }),
  ).toEqual([['old', 'create'], ['new'], ['ask']])
})

test('a command with files stays behind with what builds on it, and its lane goes on', () => {
  expect(
    stepsOf(
      { id: 'upload', lane: 'a', uploads: ['file'], creates: ['new'] },
      'new',
      { id: 'rename', lane: 'a', afterCommands: ['upload'] },
      { id: 'other', lane: 'a' },
      { id: 'ask', lane: 'b', afterDocs: ['new'] },
      { id: 'after ask', lane: 'b' },
    ),
  ).toEqual([['other']])
})

test('a step holds no more commands than the server runs at once', () => {
  const commands = Array.from({ length: 40 }, (_, index) => ({ id: `${index}` }))
  expect(stepsOf(...commands).map((step) => step.length)).toEqual([16, 16, 8])
})
