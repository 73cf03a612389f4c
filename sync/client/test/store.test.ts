import { forceCloseDatabase } from 'fake-indexeddb'
import { openDB } from 'idb'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Copy } from '../src/copy.ts'
import { newId } from '../src/index.ts'
import { IndexedDbStore } from '../src/indexeddb.ts'
import type { CopyWrite } from '../src/store.ts'
import { docFrom } from '../src/updates.ts'
import { content, Original, Scene, shows, until, work } from './scene.ts'

vi.mock('../src/updates.ts', { spy: true })

const doc = 'file:a'
const send = { type: 'message.send', text: 'hello' }

function advanced(copy: Copy, original: Original, text: string): CopyWrite {
  const { cursor, update } = original.append(text)
  copy.advance(cursor, update)
  return copy.nextWrite() as CopyWrite
}

test('a streamed answer shows at once, is stored in batches, and is compacted', async () => {
  const scene = new Scene()
  const { replica, socket, original } = await scene.editing()
  for (let batch = 0; batch < 20; batch++) {
    for (let token = 0; token < 100; token++) socket.say({ type: 'update', doc, ...original.append('word ') })
    await Promise.resolve()
    expect(content(replica).length).toBe(original.text.length)
    await until(async () => (await scene.browser.rows()).heads[0]?.cursor === original.cursor)
  }
  expect(scene.browser.writes).toBeLessThan(25)
  const [head] = (await scene.browser.rows()).heads
  expect(head.length).toBeLessThan(300)
  expect(head.bytes).toBeLessThan(1.5 * original.text.length)
})

test('R3: 200 unchanged documents take one frame, no Yjs document and no write', async () => {
  const scene = new Scene()
  const docs = Array.from({ length: 200 }, (_, index) => `page:${index}`)
  const original = new Original('text')
  const first = await scene.device()
  first.keep(docs)
  await (await scene.welcome()).serve(original)
  await first.close()

  vi.mocked(docFrom).mockClear()
  scene.browser.writes = 0
  const device = await scene.device()
  device.keep(docs)
  const socket = await scene.welcome()
  await socket.serve(original, { update: null, vector: null })
  await device.close()
  expect(socket.all('subscribe').map((frame) => frame.docs.map(({ cursor }) => cursor))).toEqual([
    docs.map(() => original.cursor),
  ])
  expect([scene.browser.writes, vi.mocked(docFrom).mock.calls.length]).toEqual([0, 0])
  const reloaded = await scene.device()
  expect((await reloaded.cached('page:7'))?.getText('content').toString()).toBe('text')
  expect(await reloaded.cached('page:200')).toBeNull()
})

test('R2: a cursor is stored with all its bytes after a lost write, another writer and a wipe', async () => {
  const store = new IndexedDbStore(newId())
  const original = new Original()
  const copy = new Copy(doc)
  const mishaps = [
    async () => {},
    async () => advanced(copy, original, 'never written '),
    async () => {
      await store.write({ drop: [doc] })
      await store.write({ copies: [advanced(new Copy(doc), new Original(), 'another writer')] })
    },
    () => store.erase(),
  ]
  for (const mishap of mishaps) {
    await mishap()
    await store.write({ copies: [advanced(copy, original, 'more ')] })
    const [stored] = await store.load([doc])
    const text = docFrom(stored?.log ?? []).getText('content')
    expect([stored?.head.cursor, text.toString()]).toEqual([original.cursor, original.text])
  }
})

test('eviction takes the oldest copies, and spares the outbox, edited and wanted documents', async () => {
  const store = new IndexedDbStore(newId())
  const docs = ['edited', 'wanted', 'old', 'recent']
  const copies = docs.map((name, used) => {
    const write = advanced(new Copy(name), new Original(), 'text')
    return { ...write, head: { ...write.head, used } }
  })
  const add = [{ kind: 'edit' as const, key: 'key', order: 1, doc: 'edited', update: new Uint8Array(2) }]
  await store.write({ copies, add })
  const left = async () => (await store.load(docs)).flatMap((copy) => copy?.head.doc ?? [])
  await store.evict({ docs: 3, bytes: 1e6 }, new Set(['wanted']))
  expect(await left()).toEqual(['edited', 'wanted', 'recent'])
  await store.evict({ docs: 100, bytes: 0 }, new Set(['wanted']))
  expect(await left()).toEqual(['edited', 'wanted'])
  expect((await store.work(() => false)).keys).toEqual(['key'])
})

test('a write is all or nothing, even when a request throws', async () => {
  const store = new IndexedDbStore(newId())
  const entry = { kind: 'edit' as const, key: 'good', order: 1, doc, update: new Uint8Array(2) }
  const unclonable = { ...entry, key: 'bad', update: (() => {}) as never }
  await expect(store.write({ add: [entry, unclonable] })).rejects.toThrow()
  expect((await store.work(() => false)).keys).toEqual([])
})

test('a message and the deletion of its draft are one write', async () => {
  const scene = new Scene()
  const device = await scene.device()
  const draft = content(device.open('draft:a'))
  draft.insert(0, 'hello')
  await work(device, 'on_device')
  scene.browser.writes = 0
  device.send(send, { with: () => draft.delete(0, 5) })
  await work(device, 'on_device')
  expect([scene.browser.writes, (await scene.browser.rows()).outbox.length]).toEqual([1, 3])
})

test('a draft stays on the server while its message is only in memory', async () => {
  const scene = new Scene()
  const { device, replica, socket, original } = await scene.editing('hello')
  scene.browser.fault = 'broken'
  const id = device.send(send, { with: () => content(replica).delete(0, 5) })
  await work(device, 'at_risk')
  expect(socket.all('edit')).toEqual([])
  socket.say({ type: 'done', id })
  await socket.save(original)
  expect([original.text, device.status.get().work]).toEqual(['', 'saved'])
})

test.each(['full', 'broken', 'hung'] as const)('work is at risk while the store is %s', async (fault) => {
  const scene = new Scene({ store: 200 })
  scene.browser.fault = fault
  const device = await scene.device()
  const seen = new Set<string>()
  device.status.subscribe(() => seen.add(device.status.get().work))
  device.send(send)
  await work(device, 'at_risk')
  expect(seen).not.toContain('on_device')
  scene.browser.fault = null
  await work(device, 'on_device')
  expect((await scene.browser.rows()).outbox).toMatchObject([{ command: send }])
})

test('a store that could not be read gives up its work and copies once it can', async () => {
  const scene = new Scene()
  const first = await scene.editing('stored')
  const id = first.device.send(send)
  await first.device.close()
  scene.browser.fault = 'broken'
  const device = await scene.device()
  const replica = device.open(doc)
  await until(() => replica.state.get().checked)
  expect(replica.state.get().ready).toBe(false)
  expect(device.status.get().work).toBe('unknown')
  scene.browser.fault = null
  await shows(replica, 'stored')
  await until(() => device.outbox.get()[0]?.id === id)
})

test('a full store makes room by dropping copies that nobody wants', async () => {
  const scene = new Scene()
  await (await scene.editing('old')).device.close()
  scene.browser.fault = 'full'
  ;(await scene.device()).send(send)
  await until(async () => (await scene.browser.rows()).heads.length === 0)
})

test('a store that is wiped under a page is filled again', async () => {
  const scene = new Scene()
  const { device, replica } = await scene.editing('saved')
  content(replica).insert(5, ' and unsaved')
  await work(device, 'on_device')
  await scene.browser.wipe()
  await until(async () => (await indexedDB.databases()).some(({ name }) => name === scene.browser.name))
  await until(async () => (await scene.browser.rows()).outbox.length)
  await device.close()
  await shows((await scene.device()).open(doc), 'saved and unsaved')
})

test('a store that the browser closes is opened again', async () => {
  const open = vi.spyOn(indexedDB, 'open')
  onTestFinished(() => open.mockRestore())
  const scene = new Scene()
  const device = await scene.device()
  forceCloseDatabase(open.mock.results[0]?.value.result)
  device.send(send)
  await work(device, 'on_device')
  expect((await scene.browser.rows()).outbox).toHaveLength(1)
})

test('a store with a newer schema is left alone, and work is delivered from memory', async () => {
  const scene = new Scene()
  const newer = await openDB(scene.browser.name, 99)
  const { device, replica, socket, original } = await scene.editing()
  content(replica).insert(0, 'a')
  await work(device, 'at_risk')
  await socket.save(original)
  expect([original.text, device.status.get().work, newer.objectStoreNames.length]).toEqual([
    'a',
    'unknown',
    0,
  ])
})

test('a file that does not fit keeps no other work out of the store', async () => {
  const scene = new Scene()
  const device = await scene.device()
  scene.browser.fault = 'nearly full'
  device.upload(new Blob(['large']), { name: 'film.mov' })
  await work(device, 'at_risk')
  content(device.open('file:a')).insert(0, 'typed')
  await until(async () => (await scene.browser.rows()).outbox.some(({ kind }) => kind === 'edit'))
  expect([device.status.get().work, await device.held()]).toEqual(['at_risk', ['file:a']])
  scene.browser.fault = null
  await work(device, 'on_device')
})
