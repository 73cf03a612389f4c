// Opens idle sockets and weighs them. Plait is then told to stop, and they all come back. Prints one line of JSON.
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { decode, encode } from '@msgpack/msgpack'
import { connect, finish, inBatches, now, options, range, receives } from './common.mjs'

const residentKb = () =>
  Number(readFileSync(`/proc/${options.pid}/status`, 'utf8').match(/VmRSS:\s*(\d+)/)[1])

async function joinPlait({ doc, cursor }) {
  const device = await connect(`sync?token=${options.token}`)
  device.socket.send(encode({ type: 'subscribe', docs: [{ doc, cursor }] }))
  const synced = decode(await receives(device, (frame) => decode(frame).type === 'synced'))
  return { doc, cursor: synced.cursor, socket: device.socket }
}

async function joinPeer({ doc }) {
  const device = await connect(doc)
  device.socket.send(Uint8Array.of(0, 0, 1, 0))
  await receives(device, (frame) => frame[1] === 1)
}

// The pauses are those of the web app.
async function comeBack(device) {
  await new Promise((resolve) => device.socket.on('close', resolve))
  for (let pause = 250; ; pause = Math.min(2 * pause, 5000)) {
    await sleep(pause * (0.5 + Math.random() / 2))
    const again = await joinPlait(device).catch(() => null)
    if (again && again.cursor !== device.cursor) throw new Error('An unchanged document has another cursor.')
    if (again) return
  }
}

const interests = range(options.count).map((n) => ({
  doc: options.docs[n % options.docs.length],
  cursor: null,
}))
const before = residentKb()
const devices = await inBatches(interests, options.token ? joinPlait : joinPeer)
const kb = (residentKb() - before) / options.count
if (!options.token) finish({ kb })

const back = Promise.all(devices.map(comeBack))
const start = now()
process.kill(options.pid, 'SIGTERM')
await back
finish({ kb, resyncMs: now() - start })
