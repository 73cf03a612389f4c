// Drives one editing workload against a sync server, and prints one line of JSON.
import { createHash, randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { decode, encode } from '@msgpack/msgpack'
import * as decoding from 'lib0/decoding'
import * as encoding from 'lib0/encoding'
import * as Y from 'yjs'
import {
  command,
  connect,
  finish,
  inBatches,
  now,
  options,
  quantile,
  range,
  receives,
  sample,
} from './common.mjs'

const WARMUP_SECONDS = 2
const WORKLOADS = {
  stream: { docs: 200, writers: 1, readers: 3, rate: 50, size: 4 },
  fanout: { docs: 1, writers: 1, readers: 500, rate: 50, size: 4 },
  typing: { docs: 100, writers: 2, readers: 2, rate: 8, size: 1 },
}
const [SYNC, AUTH] = [0, 2]
const [STEP1, UPDATE] = [0, 2]

// Hocuspocus speaks the y-websocket protocol with the document's name in front.
function yjs(path, named) {
  function frame(doc, type, subtype, payload) {
    const encoder = encoding.createEncoder()
    if (named) encoding.writeVarString(encoder, doc)
    encoding.writeVarUint(encoder, type)
    encoding.writeVarUint(encoder, subtype)
    encoding.writeVarUint8Array(encoder, payload)
    return encoding.toUint8Array(encoder)
  }
  return {
    path,
    hello: (doc) => [
      ...(named ? [frame(doc, AUTH, 0, new Uint8Array())] : []),
      frame(doc, SYNC, STEP1, Uint8Array.of(0)),
    ],
    edit: (doc, update) => frame(doc, SYNC, UPDATE, update),
    updateIn(data) {
      const decoder = decoding.createDecoder(data)
      if (named) decoding.readVarUint8Array(decoder)
      if (decoding.readVarUint(decoder) !== SYNC || decoding.readVarUint(decoder) === STEP1) return null
      return decoding.readVarUint8Array(decoder)
    },
  }
}

const protocol = {
  y: yjs((doc) => doc, false),
  hocuspocus: yjs((doc) => doc, true),
  '/yjs': yjs((doc) => `yjs/${doc}?token=${options.token}`, false),
  '/sync': {
    path: () => `sync?token=${options.token}`,
    hello: (doc) => [encode({ type: 'subscribe', docs: [{ doc: `file:${doc}` }] })],
    edit: (doc, update, seq) => encode({ type: 'edit', doc: `file:${doc}`, seq, update }).slice(),
    updateIn: (data) => decode(data).update,
  },
}[options.protocol]

let seed = 1
function random() {
  seed = (seed * 48271) % 2147483647
  return seed / 2147483647
}

async function join(doc) {
  const device = await connect(protocol.path(doc))
  for (const frame of protocol.hello(doc)) device.socket.send(frame)
  await receives(device, protocol.updateIn)
  return device
}

// One author's appends, encoded ahead of time. Append i ends at clock (i + 1) * size.
function script(clientID, count, size) {
  const doc = new Y.Doc()
  doc.clientID = clientID
  const text = doc.getText('content')
  const updates = []
  const letter = () => 'etaoin shrdlu cmfwyp'[Math.floor(random() * 20)]
  doc.on('update', (update) => updates.push(update))
  for (let n = 0; n < count; n++) text.insert(text.length, range(size).map(letter).join(''))
  return { clientID, updates }
}

function remembered(key, work) {
  const known = new Map()
  return (value) => {
    const name = key(value)
    if (!known.has(name)) known.set(name, work(value))
    return known.get(name)
  }
}

const clocksOf = remembered(
  (update) => Buffer.from(update).toString('latin1'),
  (update) => Y.parseUpdateMeta(update).to,
)
const textOf = remembered(
  (updates) => updates.reduce((hash, update) => hash.update(update), createHash('sha1')).digest('hex'),
  (updates) => {
    const doc = new Y.Doc()
    doc.transact(() => {
      for (const update of updates) Y.applyUpdate(doc, update)
    })
    return doc.getText('content').toString()
  },
)

const { docs, writers, readers, rate, size } = WORKLOADS[options.workload]
const scripts = range(writers).map((i) => script(3e9 + i, rate * (WARMUP_SECONDS + options.seconds), size))
const schedule = []
const project = randomUUID()
if (options.token) await command('project.create', { project_id: project, name: 'Benchmark' })
const rooms = await inBatches(range(docs), async () => {
  const doc = randomUUID()
  if (options.token) await command('file.create', { file_id: doc, project_id: project, path: `${doc}.md` })
  const devices = await inBatches(Array(writers + readers).fill(doc), join)
  const authors = scripts.map(({ clientID, updates }, i) => {
    const phase = random()
    const dues = updates.map((_, n) => ((n + phase) * 1000) / rate)
    for (const [n, due] of dues.entries())
      schedule.push({ due, socket: devices[i].socket, data: protocol.edit(doc, updates[n], n + 1) })
    return { clientID, dues }
  })
  return { authors, readers: devices.slice(writers) }
})
schedule.sort((a, b) => a.due - b.due)

const start = now()
const warm = sleep(WARMUP_SECONDS * 1000).then(sample)
for (const { due, socket, data } of schedule) {
  while (now() - start < due) await sleep(1)
  socket.send(data)
}
const [from, to] = [await warm, sample()]
const everyone = rooms.flatMap((room) => room.readers)
do await sleep(300)
while (everyone.some((reader) => reader.arrivals.at(-1) > now() - 250))

// A delivery is one append reaching one reader, however the server batched it. Its delay counts from when the
// append was due, so a generator that falls behind cannot hide any.
const expected = textOf(scripts.flatMap(({ updates }) => updates))
const delays = []
let deliveries = 0
for (const room of rooms) {
  for (const { frames, arrivals } of room.readers) {
    const updates = frames.map(protocol.updateIn)
    if (textOf(updates.filter(Boolean)) !== expected) throw new Error('A reader has the wrong text.')
    for (const { clientID, dues } of room.authors) {
      let seen = 0
      for (const [n, at] of arrivals.entries()) {
        for (
          const reached = (updates[n] && clocksOf(updates[n]).get(clientID)) / size;
          seen < reached;
          seen++
        ) {
          if (at >= from.at && at <= to.at) deliveries++
          if (start + dues[seen] >= from.at) delays.push(at - start - dues[seen])
        }
      }
    }
  }
}
finish({
  cpuUs: (1000 * (to.server - from.server)) / deliveries,
  p99Ms: quantile(delays, 0.99),
  generator: (to.generator - from.generator) / (to.at - from.at),
})
