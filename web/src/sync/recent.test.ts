import { expect, test } from 'vitest'
import { recent } from './recent'

function keptChats(chats: Record<string, object>, marks: Record<string, object> = {}) {
  const maps: Record<string, object> = { projects: { team: {} }, chats, marks }
  const { docs } = recent('owner', (_, name) => new Map(Object.entries(maps[name] ?? {})))
  return docs.flatMap((doc) => /^chat:(.*)/.exec(doc)?.[1] ?? [])
}

test('a busy team pushes out none of the chats that a person started, read or pinned', () => {
  const times = Array.from({ length: 100 }, (_, index) => 10 + ((index * 37) % 100))
  const busy = Object.fromEntries(times.map((updated) => [`at ${updated}`, { creator: 'editor', updated }]))
  const old = { creator: 'editor', updated: 1 }
  const kept = keptChats(
    { started: { creator: 'owner', updated: 2 }, read: old, pinned: old, unseen: old, ...busy },
    { read: { read: 1 }, pinned: { pinned: true } },
  )
  const newest = Array.from({ length: 30 }, (_, index) => `at ${109 - index}`)
  expect(kept).toEqual(['pinned', 'started', 'read', ...newest])
})

test('an answer in a chat that a person never opened is fetched once it is finished', () => {
  const chat = (creator: string, state: string) => ({ creator, state, updated: 1 })
  const chats = {
    own: chat('owner', 'working'),
    busy: chat('editor', 'working'),
    done: chat('editor', 'idle'),
  }
  expect(keptChats(chats)).toEqual(['own', 'done'])
})
