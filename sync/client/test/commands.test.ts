import { expect, test } from 'vitest'
import { BUSY, content, FORBIDDEN, Original, Scene, until, work } from './scene.ts'

const rename = { type: 'chat.rename' }

test('a command is listed at once, lingers as done, and then goes', async () => {
  const scene = new Scene({ linger: 20 })
  const device = await scene.device()
  const seen: boolean[][] = []
  device.outbox.subscribe(() => seen.push(device.outbox.get().map((row) => row.done)))
  const id = device.send(rename)
  expect(device.outbox.get()).toMatchObject([{ id, command: rename }])
  expect(device.status.get().work).toBe('storing')
  await work(device, 'on_device')

  const socket = await scene.welcome()
  expect(JSON.parse((await socket.next('call')).command)).toEqual({ ...rename, id })
  socket.say({ type: 'done', id })
  await until(() => device.outbox.get().length === 0)
  expect(seen).toEqual([[false], [true], []])
  expect(device.status.get().work).toBe('saved')
})

test('M4: a lane runs in order and holds up nothing else', async () => {
  const scene = new Scene()
  const device = await scene.device()
  const [first, second, other, stop] = ['a', 'a', 'b', undefined].map((lane) => device.send(rename, { lane }))
  const socket = await scene.welcome()
  await socket.next('call')
  expect(socket.all('call').map((call) => call.id)).toEqual([first, other, stop])
  socket.say({ type: 'done', id: first as string })
  await until(() => socket.all('call').at(-1)?.id === second)
})

test('a passing failure is retried, ahead of the rest of its lane', async () => {
  const scene = new Scene()
  const device = await scene.device()
  const id = device.send(rename, { lane: 'a' })
  device.send(rename, { lane: 'a' })
  const socket = await scene.welcome()
  await socket.next('call')
  socket.say({ type: 'failed', id, problem: BUSY })
  expect((await socket.next('call')).id).toBe(id)
  expect(device.returned.get()).toEqual([])
})

test('a refusal returns its dependants, which stay until dismissed', async () => {
  const scene = new Scene()
  const device = await scene.device()
  const create = device.send({ type: 'file.create' }, { creates: ['file:a'] })
  const replica = device.open('file:a')
  expect(replica.state.get().ready).toBe(true)
  content(replica).insert(0, 'first words')
  const ask = device.send({ type: 'message.send' }, { afterDocs: ['file:a'] })
  const followUp = device.send(rename, { afterCommands: [ask] })
  const socket = await scene.welcome()
  await socket.next('call')
  expect(socket.frames).toHaveLength(1)
  socket.say({ type: 'failed', id: create, problem: FORBIDDEN })
  await device.close()

  const reloaded = await scene.device()
  expect(reloaded.outbox.get()).toEqual([])
  expect(reloaded.returned.get()).toMatchObject([
    { id: create, problem: FORBIDDEN },
    { doc: 'file:a', text: 'first words' },
    { id: ask },
    { id: followUp },
  ])
  const late = reloaded.send(rename, { afterCommands: [create] })
  await until(() => reloaded.returned.get().some(({ id }) => id === late))
  for (const { id } of reloaded.returned.get()) await reloaded.dismiss(id)
  expect((await scene.browser.rows()).outbox).toEqual([])
})

test('a command waits for the creation and the earlier edits of a document, but not for later ones', async () => {
  const scene = new Scene()
  const device = await scene.device()
  const create = device.send({ type: 'file.create' }, { creates: ['file:a'] })
  const replica = device.open('file:a')
  content(replica).insert(0, 'before')
  const ask = device.send({ type: 'message.send' }, { afterDocs: ['file:a'] })
  const socket = await scene.welcome()
  await socket.next('call')
  socket.say({ type: 'done', id: create })
  await socket.serve(new Original())
  const { seq } = await socket.next('edit')
  content(replica).insert(0, 'after')
  await socket.next('edit')
  expect(socket.all('call')).toHaveLength(1)
  socket.say({ type: 'saved', doc: 'file:a', seq })
  expect((await socket.next('call')).id).toBe(ask)
})

test('a document that was missing while its creation set out is asked for again', async () => {
  const scene = new Scene()
  const device = await scene.device()
  const replica = device.open('file:a')
  const socket = await scene.welcome()
  await socket.next('subscribe')
  const id = device.send({ type: 'file.create' }, { creates: ['file:a'] })
  content(replica).insert(0, 'kept')
  await socket.next('call')
  socket.say({ type: 'done', id })
  socket.say({ type: 'closed', doc: 'file:a', problem: { ...FORBIDDEN, code: 'not_found' } })
  const original = new Original()
  await socket.serve(original)
  await socket.save(original)
  expect([original.text, device.returned.get()]).toEqual(['kept', []])
})

test('a command replaces the waiting one with its key', async () => {
  const device = await new Scene().device()
  for (const number of [1, 2, 3]) device.send({ type: 'chat.read', number }, { replaces: 'read' })
  expect(device.outbox.get()).toMatchObject([{ command: { number: 3 } }])
})

test('a returned command can be sent again under its id', async () => {
  const scene = new Scene()
  const device = await scene.device()
  const id = device.send(rename)
  const socket = await scene.welcome()
  await socket.next('call')
  socket.say({ type: 'failed', id, problem: FORBIDDEN })
  device.send(rename, { id })
  expect((await socket.next('call')).id).toBe(id)
  expect(device.returned.get()).toEqual([])
})

test('C3: a command too large for a frame is returned without a server', async () => {
  const device = await new Scene().device()
  const id = device.send({ type: 'message.send', text: 'я'.repeat(5_000_000) })
  await until(() => device.returned.get().length)
  expect(device.returned.get().map((row) => [row.id, row.problem.code])).toEqual([[id, 'too_large']])
})

test('half of a surrogate pair is replaced before it is sent', async () => {
  const scene = new Scene()
  ;(await scene.device()).send({ type: 'message.send', text: `😀${'😀'[0]}` })
  const call = await (await scene.welcome()).next('call')
  expect(JSON.parse(call.command).text).toBe('😀\ufffd')
})

test('names that would make the server close the socket are refused at the call', async () => {
  const device = await new Scene().device()
  expect(() => device.open('File A')).toThrow('not a document id')
  expect(() => device.keep(['file:a', ''])).toThrow('not a document id')
  expect(() => device.send(rename, { id: 'x'.repeat(37) })).toThrow('not a command id')
  expect(() => device.open('file:a').announce({ note: 'x'.repeat(1500) })).toThrow('1500 characters')
})

test('a backlog is shown in batches, and its end at once', async () => {
  const scene = new Scene({ progress: 3_600_000 })
  const { device, socket, replica, original } = await scene.editing()
  for (let count = 0; count < 100; count++) device.send(rename)
  await work(device, 'on_device')
  const left = () => device.outbox.get().filter((row) => !row.done).length
  const seen = new Set<string>()
  for (const { id } of socket.all('call')) {
    socket.say({ type: 'update', doc: replica.id, ...original.append('x') })
    socket.say({ type: 'done', id })
    await Promise.resolve()
    seen.add(`${left()} ${content(replica).length}`)
  }
  expect([seen.size, left(), content(replica).length]).toEqual([34, 0, 100])
})

test('kept documents are fetched after a backlog, and other tabs hear of its end', async () => {
  const scene = new Scene({ progress: 5 })
  const [device, other] = [await scene.device(), await scene.device()]
  device.keep(['page:a:0'])
  for (let count = 0; count < 40; count++) device.send(rename, { lane: 'chat:a' })
  await work(other, 'on_device')
  const socket = await scene.welcome()
  for (let count = 0; count < 40; count++) {
    const { id } = await socket.next('call')
    if (count < 8) expect(socket.all('subscribe')).toEqual([])
    socket.say({ type: 'done', id })
  }
  expect((await socket.next('subscribe')).docs).toEqual([{ doc: 'page:a:0' }])
  await work(other, 'saved')
})
