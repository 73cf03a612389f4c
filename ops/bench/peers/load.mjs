// Drives one workload against a Yjs server that runs on 127.0.0.1, and prints one line of JSON (Linux).
//
//   node load.mjs --workload stream|fanout|typing --protocol y|hocuspocus|plait --port N --pid PID [--token TOKEN]
//
// CPU is that of the process and its children, so Plait's includes PostgreSQL and the worker.
import { createHash, randomUUID } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import * as decoding from 'lib0/decoding'
import * as encoding from 'lib0/encoding'
import WebSocket from 'ws'
import * as Y from 'yjs'

const { values: options } = parseArgs({
  options: {
    workload: { type: 'string', default: 'stream' },
    protocol: { type: 'string', default: 'y' },
    port: { type: 'string', default: '18400' },
    seconds: { type: 'string', default: '10' },
    pid: { type: 'string' },
    token: { type: 'string' },
  },
})
const HOST = '127.0.0.1'
const WARMUP_SECONDS = 2
const [SYNC, AUTH] = [0, 2]
const [STEP1, STEP2, UPDATE] = [0, 1, 2]
const hocuspocus = options.protocol === 'hocuspocus'
const plait = options.protocol === 'plait'
const runId = Date.now().toString(36) + process.pid
const now = () => performance.now()
const round = (x) => Math.round(x * 10) / 10
const range = (n) => Array.from({ length: n }, (_, i) => i)
const quantile = (xs, q) => round(Float64Array.from(xs).sort()[Math.floor((xs.length - 1) * q)])
const sum = (xs) => xs.reduce((a, b) => a + b, 0)

let seed = 1
function random() {
  seed = (seed * 48271) % 2147483647
  return seed / 2147483647
}
const letters = (n) =>
  range(n)
    .map(() => 'etaoin shrdlu cmfwyp'[Math.floor(random() * 20)])
    .join('')

async function until(condition, timeoutMs) {
  const deadline = now() + timeoutMs
  while (!(await condition())) {
    if (now() > deadline) return false
    await sleep(20)
  }
  return true
}

// ---- The server under test

function processTree(pid) {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' ').filter(Boolean),
    )
    return [pid, ...children.flatMap(processTree)]
  } catch {
    return []
  } // It ended while we looked.
}

function cpuMs(root) {
  let total = 0
  for (const pid of processTree(root)) {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number)
      total += 10 * sum(stat.slice(11, 15)) // Own and reaped children's 10 ms ticks.
    } catch {}
  }
  return total
}

// ---- Clients

function frame(room, type, subtype, payload) {
  const encoder = encoding.createEncoder()
  if (hocuspocus) encoding.writeVarString(encoder, room)
  encoding.writeVarUint(encoder, type)
  encoding.writeVarUint(encoder, subtype)
  encoding.writeVarUint8Array(encoder, payload)
  return encoding.toUint8Array(encoder)
}

async function send(type, fields) {
  const response = await fetch(`http://${HOST}:${options.port}/api/commands`, {
    method: 'POST',
    headers: { authorization: `Bearer ${options.token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ id: randomUUID(), type, ...fields }),
  })
  if (!response.ok) throw new Error(`${type}: ${response.status} ${await response.text()}`)
}

const projectId = randomUUID()
const files = new Map()
async function createFile(room) {
  const id = randomUUID()
  await send('file.create', { file_id: id, project_id: projectId, path: `${room}.md` })
  return `yjs/${id}?token=${options.token}`
}

// Resolves once synced. A client only keeps the bytes it gets; they are decoded after the clock stops.
async function join(room) {
  if (plait && !files.has(room)) files.set(room, createFile(room))
  const path = plait ? await files.get(room) : room
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(`ws://${HOST}:${options.port}/${path}`, { perMessageDeflate: false })
    const client = { socket, updates: [], arrivals: [], bytes: 0 }
    socket.on('error', reject)
    socket.on('close', () => reject(new Error('closed before sync')))
    socket.on('open', () => {
      if (hocuspocus) socket.send(frame(room, AUTH, 0, new Uint8Array()))
      socket.send(frame(room, SYNC, STEP1, Uint8Array.of(0)))
    })
    socket.on('message', (data) => {
      client.bytes += data.length
      const decoder = decoding.createDecoder(data)
      if (hocuspocus) decoding.readVarUint8Array(decoder)
      if (decoding.readVarUint(decoder) !== SYNC) return
      const subtype = decoding.readVarUint(decoder)
      if (subtype === STEP1) return
      client.updates.push(decoding.readVarUint8Array(decoder))
      client.arrivals.push(now())
      if (subtype === STEP2) resolve(client)
    })
  })
}

async function joinAll(rooms) {
  const clients = []
  for (let i = 0; i < rooms.length; i += 50)
    clients.push(...(await Promise.all(rooms.slice(i, i + 50).map(join))))
  return clients
}

function replay(updates) {
  const doc = new Y.Doc()
  doc.transact(() => {
    for (const update of updates) Y.applyUpdate(doc, update)
  })
  return doc
}

// ---- Live editing

// One author's appends, encoded ahead of time. Append i ends at clock (i + 1) * size.
function script(clientID, count, size) {
  const doc = new Y.Doc()
  doc.clientID = clientID
  const text = doc.getText('content')
  const updates = []
  doc.on('update', (update) => updates.push(update))
  for (let n = 0; n < count; n++) text.insert(text.length, letters(size))
  return { clientID, updates }
}

async function prepare({ docs, writers, readers, rate, size }, seconds) {
  const scripts = range(writers).map((i) => script(3e9 + i, rate * seconds, size))
  const rooms = []
  const schedule = []
  for (const name of range(docs).map((i) => `${runId}-${i}`)) {
    const clients = await joinAll(Array(writers + readers).fill(name))
    const authors = scripts.map(({ clientID, updates }, i) => {
      const author = { clientID, socket: clients[i].socket, sentAt: [] }
      const phase = random()
      for (const [n, update] of updates.entries()) {
        schedule.push({ due: ((n + phase) * 1000) / rate, author, data: frame(name, SYNC, UPDATE, update) })
      }
      return author
    })
    rooms.push({ name, authors, clients, readers: clients.slice(writers) })
  }
  const expected = replay(scripts.flatMap((s) => s.updates))
    .getText('content')
    .toString()
  return { rooms, expected, schedule: schedule.sort((a, b) => a.due - b.due) }
}

async function play(schedule) {
  const start = now()
  for (const { due, author, data } of schedule) {
    while (now() - start < due) await sleep(1)
    author.sentAt.push(now())
    author.socket.send(data)
  }
}

const clockCache = new Map()
function clocks(update) {
  const key = Buffer.from(update.buffer, update.byteOffset, update.length).toString('latin1')
  if (!clockCache.has(key)) clockCache.set(key, Y.parseUpdateMeta(update).to)
  return clockCache.get(key)
}

const textCache = new Map()
function textOf({ updates }) {
  const key = updates.reduce((hash, update) => hash.update(update), createHash('sha1')).digest('hex')
  if (!textCache.has(key)) textCache.set(key, replay(updates).getText('content').toString())
  return textCache.get(key)
}

// A delivery is one append reaching one reader, however the server batched it.
async function live(shape) {
  const { rooms, schedule, expected } = await prepare(shape, WARMUP_SECONDS + Number(options.seconds))
  const readers = rooms.flatMap((room) => room.readers)
  const sample = () => ({ at: now(), cpuMs: cpuMs(options.pid) })
  const warm = sleep(WARMUP_SECONDS * 1000).then(sample)
  await play(schedule)
  const [from, to] = [await warm, sample()]
  let previous = -1
  await until(async () => {
    // Drain: stop when nothing has arrived for a while.
    await sleep(250)
    const bytes = sum(readers.map((reader) => reader.bytes))
    const quiet = previous === bytes
    previous = bytes
    return quiet
  }, 3000)

  const latencies = []
  let inWindow = 0
  let delivered = 0
  for (const room of rooms) {
    for (const reader of room.readers) {
      const seen = room.authors.map(() => 0)
      reader.updates.forEach((update, n) => {
        const at = reader.arrivals[n]
        const reached = clocks(update)
        room.authors.forEach(({ clientID, sentAt }, a) => {
          for (; seen[a] < (reached.get(clientID) ?? 0) / shape.size; seen[a]++) {
            delivered++
            if (at >= from.at && at <= to.at) inWindow++
            if (sentAt[seen[a]] >= from.at) latencies.push(at - sentAt[seen[a]])
          }
        })
      })
    }
  }
  return {
    cpuUs: round((1000 * (to.cpuMs - from.cpuMs)) / inWindow),
    p50Ms: quantile(latencies, 0.5),
    p99Ms: quantile(latencies, 0.99),
    deliveredPercent: round((100 * delivered) / (schedule.length * shape.readers)),
    converged: readers.every((reader) => textOf(reader) === expected),
  }
}

const workloads = {
  stream: () => live({ docs: 200, writers: 1, readers: 3, rate: 50, size: 4 }),
  fanout: () => live({ docs: 1, writers: 1, readers: 500, rate: 50, size: 4 }),
  typing: () => live({ docs: 100, writers: 2, readers: 2, rate: 8, size: 1 }),
}
if (plait) await send('project.create', { project_id: projectId, name: runId })
console.log(JSON.stringify({ workload: options.workload, ...(await workloads[options.workload]()) }))
process.exit(0)
