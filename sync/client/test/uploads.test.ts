import { expect, test } from 'vitest'
import { FORBIDDEN, Scene, until, work } from './scene.ts'

const message = { type: 'message.send' }

/** A server that takes chunks of two bytes, up to `limit` bytes of each upload, and then fails. */
function uploading() {
  const scene = new Scene()
  const server = { limit: Number.POSITIVE_INFINITY, refuses: false, chunks: [] as string[] }
  const held = new Map<string, string>()
  scene.browser.options.fetch = async (url, request) => {
    const body = await new Response(request?.body).text()
    const id = request?.method === 'POST' ? JSON.parse(body).id : (url as URL).pathname.split('/').at(-1)
    const before = held.get(id) ?? ''
    if (server.refuses) return Response.json(FORBIDDEN, { status: 403 })
    if (request?.method === 'PUT') {
      if (before.length >= server.limit) throw new TypeError('Failed to fetch')
      held.set(id, before + body)
      server.chunks.push(body)
    }
    return Response.json({ received: held.get(id)?.length ?? 0, chunk_size: 2 })
  }
  return { scene, server }
}

test('another tab resumes an upload, sends its command, and drops the bytes', async () => {
  const { scene, server } = uploading()
  server.limit = 4
  const first = await scene.tab()
  await scene.welcome()
  const id = first.device.send(message, {
    uploads: [first.device.upload(new Blob(['abcdefg']), { name: 'a' })],
  })
  await until(() => first.device.uploads.get()[0]?.sent === 4)
  await work(first.device, 'on_device')
  await first.crash()

  server.limit = 7
  const device = await scene.device()
  const socket = await scene.welcome()
  expect((await socket.next('call')).id).toBe(id)
  expect(server.chunks).toEqual(['ab', 'cd', 'ef', 'g'])
  socket.say({ type: 'done', id })
  await until(async () => (await scene.browser.rows()).outbox.length === 0)
  expect(device.uploads.get()).toEqual([])
})

test('an upload holds up its own command and what builds on that, but not its lane', async () => {
  const { scene, server } = uploading()
  server.limit = 0
  const device = await scene.device()
  const held = device.send(message, { lane: 'a', uploads: [device.upload(new Blob(['ab']), { name: 'a' })] })
  device.send(message, { lane: 'a', afterCommands: [held] })
  const later = device.send(message, { lane: 'a' })
  const socket = await scene.welcome()
  expect((await socket.next('call')).id).toBe(later)
  socket.say({ type: 'done', id: later })
  server.limit = 2
  expect((await socket.next('call')).id).toBe(held)
})

test('a file that waits for a command is not saved until the server has all of it', async () => {
  const { scene, server } = uploading()
  server.limit = 2
  const device = await scene.device()
  await scene.welcome()
  device.upload(new Blob(['abcd']), { name: 'a', place: 'draft' })
  await until(() => device.uploads.get()[0]?.problem)
  await work(device, 'on_device')
  server.limit = 4
  await work(device, 'saved')
  expect(device.uploads.get()).toMatchObject([{ place: 'draft', sent: 4, done: true, problem: null }])
})

test('a refused upload returns its command, whose files stay until it is dismissed', async () => {
  const { scene, server } = uploading()
  server.refuses = true
  const device = await scene.device()
  await scene.welcome()
  const id = device.send(message, {
    uploads: [device.upload(new Blob(['ab']), { name: 'a', place: 'draft' })],
  })
  await until(() => device.returned.get().length)
  expect(device.returned.get()).toMatchObject([{ id, problem: FORBIDDEN }])
  expect(device.uploads.get()).toMatchObject([{ place: null }])
  expect(await device.uploads.get()[0]?.blob.text()).toBe('ab')
  await device.dismiss(id)
  expect((await scene.browser.rows()).outbox).toEqual([])
})
