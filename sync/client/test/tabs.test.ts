import { expect, test } from 'vitest'
import { content, Original, Scene, shows, until, work } from './scene.ts'

const doc = 'file:a'
const send = { type: 'message.send' }

test("a follower's documents, edits, presence and status go through the leader's socket", async () => {
  const scene = new Scene()
  await scene.device()
  const socket = (await scene.socket()).welcome('owner', Date.now() / 1000 + 3600)
  const follower = await scene.device()
  const replica = follower.open(doc)
  const original = new Original('a')
  await socket.serve(original)
  socket.say({ type: 'update', doc, ...original.append('b') })
  await shows(replica, 'ab')
  expect(follower.status.get().link).toBe('online')
  expect(follower.now() - Date.now() / 1000).toBeCloseTo(3600, -2)

  content(replica).insert(2, 'c')
  await socket.save(original)
  await work(follower, 'saved')
  replica.announce({ typing: true })
  const { client, state } = await socket.next('announce')
  const person = { id: 'editor', name: 'editor' }
  socket.say({
    type: 'peers',
    doc,
    peers: [client, 7].map((id) => ({ client: id, person, clock: 1, state })),
  })
  await until(() => replica.peers.get().length)
  expect(replica.peers.get()).toEqual([{ client: 7, person, state: { typing: true } }])
  expect([original.text, scene.sockets.length]).toEqual(['abc', 1])
})

test('E6: offline tabs see what the other types, under client ids of their own', async () => {
  const scene = new Scene()
  const [one, two] = [(await scene.device()).open(doc), (await scene.device()).open(doc)] as const
  content(one).insert(0, 'a')
  await shows(two, 'a')
  content(two).insert(1, 'b')
  await shows(one, 'ab')
  expect(one.state.get().doc.clientID).not.toBe(two.state.get().doc.clientID)
})

test('when the leader dies a follower takes over, keeps its replica, and sends what is left', async () => {
  const scene = new Scene()
  const { tab, device, socket, original } = await scene.editing('a')
  const follower = await scene.device()
  const replica = follower.open(doc)
  await shows(replica, 'a')
  const before = replica.state.get().doc
  const id = device.send(send)
  await socket.next('call')
  await work(device, 'on_device')
  await until(async () => (await scene.browser.rows()).heads.length)
  await tab.crash()

  original.append('b')
  const next = await scene.welcome()
  await next.serve(original)
  await shows(replica, 'ab')
  expect((await next.next('call')).id).toBe(id)
  expect(replica.state.get().doc).toBe(before)
})

test('a frozen leader is replaced, and follows once it thaws', async () => {
  const scene = new Scene({ leaderAwaited: 100 })
  const { tab, replica, socket, original } = await scene.editing('a')
  tab.freeze()
  const other = (await scene.device()).open(doc)
  const next = await scene.welcome()
  await next.serve(original)
  next.say({ type: 'update', doc, ...original.append('b') })
  await shows(other, 'ab')
  tab.thaw()
  await shows(replica, 'ab')
  expect(socket.closed).toBe(true)
})

test('a message that a tab stored but never told of is delivered', async () => {
  const scene = new Scene()
  const { socket } = await scene.editing()
  const tab = await scene.tab()
  tab.freeze()
  const id = tab.device.send(send)
  await work(tab.device, 'on_device')
  await tab.crash()
  expect((await socket.next('call')).id).toBe(id)
})

test('without a store, work outlives its tab in one that opened later', async () => {
  const scene = new Scene()
  scene.browser.fault = 'broken'
  const tab = await scene.tab()
  const id = tab.device.send(send)
  await work(tab.device, 'at_risk')
  await work(await scene.device(), 'at_risk')
  await tab.crash()
  expect((await (await scene.welcome()).next('call')).id).toBe(id)
})

test('without locks each tab has a socket, and one acknowledgement serves both', async () => {
  const scene = new Scene({}, false)
  const [one, two] = [await scene.device(), await scene.device()] as const
  const sockets = [await scene.welcome(), await scene.welcome()]
  const id = one.send(send)
  for (const socket of sockets) expect((await socket.next('call')).id).toBe(id)
  sockets[1]?.say({ type: 'done', id })
  for (const device of [one, two]) await work(device, 'saved')
  await until(async () => (await scene.browser.rows()).outbox.length === 0)
})

test('C3: a signed-out leader keeps its outbox, and makes way for a tab that signed in again', async () => {
  const scene = new Scene()
  const { device, socket } = await scene.editing()
  const id = device.send(send)
  socket.hangUp(4401)
  await work(device, 'on_device')
  const fresh = await scene.device()
  expect((await (await scene.welcome()).next('call')).id).toBe(id)
  await until(() => fresh.status.get().link === 'online')
  expect(device.status.get().link).toBe('signed_out')
})

test('erasing signs every tab out and leaves no store', async () => {
  const scene = new Scene()
  const { device } = await scene.editing('private')
  const follower = await scene.device()
  follower.send(send)
  await work(device, 'on_device')
  await device.erase()
  await until(() => follower.status.get().link === 'signed_out')
  await follower.close()
  await until(async () => (await indexedDB.databases()).every(({ name }) => name !== scene.browser.name))
  expect(() => follower.send(send)).toThrow('closed')
})
