// What the load generators share. They talk only to 127.0.0.1, and read CPU time from /proc.
import { randomUUID } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import WebSocket from 'ws'

export const HOST = '127.0.0.1'
export const options = JSON.parse(process.argv[2])
export const now = () => performance.now()
export const range = (n) => Array.from({ length: n }, (_, i) => i)
const sum = (xs) => xs.reduce((a, b) => a + b, 0)
export const quantile = (xs, q) => Float64Array.from(xs).sort()[Math.floor((xs.length - 1) * q)]

export async function inBatches(items, work) {
  const results = []
  for (let i = 0; i < items.length; i += 50)
    results.push(...(await Promise.all(items.slice(i, i + 50).map(work))))
  return results
}

// The CPU time of a process and everything below it, so Plait's includes PostgreSQL.
function cpuMs(pid) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number)
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' ').filter(Boolean),
    )
    return 10 * sum(stat.slice(11, 15)) + sum(children.map(cpuMs))
  } catch {
    return 0 // It has just ended, and its parent now counts its time.
  }
}

export const sample = () => ({ at: now(), server: cpuMs(options.pid), generator: cpuMs(process.pid) })

export async function post(path, body) {
  const response = await fetch(`http://${HOST}:${options.port}${path}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${options.token}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  })
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`)
  return response.json()
}

export const command = (type, fields) => post('/api/commands', { id: randomUUID(), type, ...fields })

// A device only keeps what arrives, and when. Decoding waits until the clock has stopped.
export function recording(socket) {
  const device = { socket, frames: [], arrivals: [] }
  socket.on('message', (data) => {
    device.frames.push(data)
    device.arrivals.push(now())
  })
  return device
}

export function connect(path) {
  const socket = new WebSocket(`ws://${HOST}:${options.port}/${path}`, { perMessageDeflate: false })
  const device = recording(socket)
  return new Promise((resolve, reject) => socket.on('open', () => resolve(device)).on('error', reject))
}

export function receives(device, condition) {
  return new Promise((resolve, reject) => {
    const look = (frame) => {
      if (!condition(frame)) return
      device.socket.off('message', look).off('close', reject)
      resolve(frame)
    }
    device.socket.on('message', look).on('close', reject)
    device.frames.forEach(look)
  })
}

export function finish(result) {
  console.log(JSON.stringify(result))
  process.exit(0)
}
