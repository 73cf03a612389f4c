import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { spansOf } from '../src/index.ts'
import { IndexedDbStore } from '../src/indexeddb.ts'
import { BUSY, content, FORBIDDEN, Original, Scene, shows, until, work } from './scene.ts'

const doc = 'file:a'

test('a keystroke reaches the socket without waiting for a timer or the store', async () => {
  const { replica, socket } = await new Scene().editing()
  content(replica).insert(0, 'a')
  await Promise.resolve()
  expect(socket.all('edit')).toHaveLength(1)
})

test('thousands of keystrokes typed offline survive a reload and go out as one edit', async () => {
  const scene = new Scene()
  const device = await scene.device()
  const text = content(device.open(doc))
  for (let index = 0; index < 3000; index++) text.insert(index, String(index % 10))
  await device.close()

  const reloaded = await scene.device()
  await shows(reloaded.open(doc), text.toString())
  const socket = await scene.welcome()
  const original = new Original()
  await socket.serve(original)
  await socket.save(original)
  await work(reloaded, 'saved')
  expect([original.text, socket.all('edit').length]).toEqual([text.toString(), 1])
})

test('E2: one acknowledgement covers the earlier edits, which stay readable without their echo', async () => {
  const scene = new Scene()
  const { device, replica, socket } = await scene.editing('a')
  content(replica).insert(1, 'b')
  await socket.next('edit')
  content(replica).insert(2, 'c')
  socket.say({ type: 'saved', doc, seq: (await socket.next('edit')).seq })
  expect(device.status.get().work).toBe('saved')
  await device.close()
  await shows((await scene.device()).open(doc), 'abc')
})

test('E4: a resync is answered with all that the server lacks', async () => {
  const { device, replica, socket } = await new Scene().editing('lost ')
  content(replica).insert(5, 'and new')
  const restored = new Original()
  const { seq } = await socket.next('edit')
  socket.say({ type: 'resync', doc, seq, vector: Y.encodeStateVector(restored.doc) })
  await socket.save(restored)
  expect([restored.text, device.status.get().work]).toEqual(['lost and new', 'saved'])
})

test('E4: typing whose surroundings nobody has any more is returned', async () => {
  const scene = new Scene()
  const { tab, replica } = await scene.editing('lost ')
  await until(async () => (await scene.browser.rows()).heads.length)
  content(replica).insert(5, 'my words')
  await tab.device.close()
  await new IndexedDbStore(scene.browser.name).write({ drop: [doc] })

  const device = await scene.device()
  const socket = await scene.welcome()
  const restored = new Original()
  await socket.serve(restored)
  const { seq } = await socket.next('edit')
  socket.say({ type: 'resync', doc, seq, vector: Y.encodeStateVector(restored.doc) })
  expect(device.returned.get()).toMatchObject([{ doc, text: 'my words', problem: { code: 'conflict' } }])
})

test('E5: a rejected edit is kept as a copy, and every tab restarts from the server', async () => {
  const scene = new Scene()
  const { device, replica, socket, original } = await scene.editing('theirs')
  const follower = await scene.device()
  const other = follower.open(doc)
  await shows(other, 'theirs')
  const before = other.state.get().doc.clientID
  content(other).insert(6, ' and mine')
  socket.say({ type: 'rejected', doc, seq: (await socket.next('edit')).seq, problem: FORBIDDEN })
  await socket.serve(original, { writable: false })

  expect(socket.all('subscribe').at(-1)?.docs).toEqual([{ doc }])
  for (const each of [replica, other]) await shows(each, 'theirs')
  for (const each of [device, follower])
    expect(each.returned.get()).toMatchObject([{ text: 'theirs and mine' }])
  expect(other.state.get()).toMatchObject({ ready: true, writable: false })
  expect(other.state.get().doc.clientID).not.toBe(before)
})

test('E5: an edit rejected for now is sent again', async () => {
  const { device, replica, socket, original } = await new Scene().editing()
  content(replica).insert(0, 'a')
  socket.say({ type: 'rejected', doc, seq: (await socket.next('edit')).seq, problem: BUSY })
  await socket.save(original)
  expect([original.text, device.returned.get()]).toEqual(['a', []])
})

test('E5: an edit too large for a frame is returned, and never sent', async () => {
  const { device, replica, socket } = await new Scene().editing()
  content(replica).insert(0, 'x'.repeat(9_000_000))
  await until(() => device.returned.get().length)
  expect(device.returned.get().map((row) => 'text' in row && row.text.length)).toEqual([9_000_000])
  expect(socket.all('edit')).toEqual([])
})

test.each([
  ['text', (text: Y.Text) => text.insert(3, 'def'), 'abcdef'],
  ['a deletion', (text: Y.Text) => text.delete(0, 1), 'bc'],
])('R4: %s that a restored server lacks is uploaded', async (_, change, expected) => {
  const scene = new Scene()
  const { replica, socket, original } = await scene.editing('abc')
  const restored = new Original()
  restored.accept(Y.encodeStateAsUpdate(original.doc))
  change(content(replica))
  await socket.save(original)
  socket.hangUp()
  const next = await scene.welcome()
  await next.serve(restored)
  await next.save(restored)
  expect(restored.text).toBe(expected)
})

test('R4: a device that is only behind uploads nothing', async () => {
  const scene = new Scene()
  const { device, replica, socket, original } = await scene.editing('abc')
  socket.hangUp()
  original.doc.getText('content').delete(0, 1)
  original.append('d')
  const next = await scene.welcome()
  await next.serve(original)
  await shows(replica, 'bcd')
  expect([device.status.get().work, next.all('edit')]).toEqual(['saved', []])
})

test('R5: a reset replaces the replica and the stored copy, and leaves the outbox', async () => {
  const scene = new Scene()
  const { device, replica, socket } = await scene.editing('old epoch')
  const id = device.send({ type: 'chat.rename' })
  socket.hangUp()
  await (await scene.welcome()).serve(new Original('new epoch'), { reset: true, vector: null })
  await shows(replica, 'new epoch')
  await device.close()
  const reloaded = await scene.device()
  await shows(reloaded.open(doc), 'new epoch')
  expect(reloaded.outbox.get()).toMatchObject([{ id }])
})

test('R7: a document closed for good is dropped, and its unsaved text returned', async () => {
  const scene = new Scene()
  const { device, replica, socket } = await scene.editing('secret')
  await until(async () => (await scene.browser.rows()).heads.length)
  content(replica).insert(6, ' plan')
  socket.say({ type: 'closed', doc, problem: FORBIDDEN })
  await until(() => replica.state.get().problem)
  expect(replica.state.get()).toMatchObject({ ready: false, checked: true, writable: false })
  expect([content(replica).toString(), device.returned.get()]).toMatchObject(['', [{ text: 'secret plan' }]])
  await until(async () => (await scene.browser.rows()).logs.length === 0)
})

test('R7: a document closed for now keeps its text and edits, and is subscribed again', async () => {
  const { replica, socket, original } = await new Scene().editing('a')
  socket.say({ type: 'closed', doc, problem: BUSY })
  content(replica).insert(1, 'b')
  await socket.serve(original)
  await socket.save(original)
  expect([original.text, replica.state.get().problem]).toEqual(['ab', null])
})

test('a released document is unsubscribed once its edits are saved', async () => {
  const { replica, socket, original } = await new Scene({ linger: 1 }).editing()
  content(replica).insert(0, 'a')
  replica.release()
  await socket.save(original)
  expect((await socket.next('unsubscribe')).docs).toEqual([doc])
  expect(original.text).toBe('a')
})

test('P1, P3: presence is coalesced, renewed and withdrawn', async () => {
  const { replica, socket } = await new Scene({ announce: 5, renew: 20 }).editing()
  for (let at = 0; at < 100; at++) replica.announce({ at })
  const states = []
  for (let count = 0; count < 3; count++) states.push((await socket.next('announce')).state)
  expect(states).toEqual(['{"at":0}', '{"at":99}', '{"at":99}'])
  replica.release()
  expect(socket.all('announce').at(-1)).toMatchObject({
    client: replica.state.get().doc.clientID,
    state: null,
  })
})

test('equal characters have equal spans, however a replica has split them', () => {
  const whole = new Original('hello world').doc
  const split = new Y.Doc({ gc: false })
  Y.applyUpdate(split, Y.encodeStateAsUpdate(whole))
  split.getText('content').insert(5, 'oops')
  split.getText('content').delete(5, 4)
  for (const each of [whole, split])
    expect(spansOf(each.getText('content'), 2, 9)).toEqual([[whole.clientID, 2, 7]])
  split.getText('content').delete(4, 2)
  expect(spansOf(split.getText('content'), 0, 9)).toEqual([
    [whole.clientID, 0, 4],
    [whole.clientID, 6, 5],
  ])
})
