import { decode } from '@msgpack/msgpack'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { Connection } from '../src/connection.ts'
import { TIMING } from '../src/timing.ts'
import { ServerEnd } from './scene.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

function connected() {
  const sockets: ServerEnd[] = []
  const owed = { document: false }
  const connection = new Connection({
    address: { url: 'ws://scripted/sync', person: 'owner' },
    timing: TIMING,
    connect: (_, on) => {
      const end = new ServerEnd(on)
      sockets.push(end)
      return {
        send: (frame) => end.frames.push(decode(frame) as never),
        close: () => Object.assign(end, { closed: true }),
      }
    },
    frame() {},
    changed() {},
    downloading: () => owed.document,
  })
  connection.open()
  const latest = () => sockets.at(-1) as ServerEnd
  const subscribe = () => {
    connection.send({ type: 'subscribe', docs: [{ doc: 'file:a' }] })
    owed.document = true
  }
  return { connection, sockets, latest, subscribe }
}

const pong = () => ({ type: 'pong', time: Date.now() / 1000 }) as const

test("C2: another person's welcome signs the device out, and nothing is sent", () => {
  const { connection, sockets, latest } = connected()
  latest().welcome('viewer')
  connection.wake()
  vi.advanceTimersByTime(60_000)
  expect([connection.state.link, sockets.length, latest().frames]).toEqual(['signed_out', 1, []])
})

test.each([
  [4401, 'signed_out', 1],
  [4426, 'outdated', 1],
  [1012, 'connecting', 2],
  [4400, 'connecting', 2],
])('C3: after close code %i the link is %s', (code, link, count) => {
  const { connection, sockets, latest } = connected()
  latest().welcome().hangUp(code)
  vi.advanceTimersByTime(TIMING.retryFirst)
  expect([connection.state.link, sockets.length]).toEqual([link, count])
})

test('tries grow further apart, with jitter and up to a limit, and a wake cuts the pause short', () => {
  const { connection, sockets, latest } = connected()
  const pauses = Array.from({ length: 12 }, () => {
    const start = Date.now()
    latest().hangUp()
    vi.advanceTimersToNextTimer()
    return Date.now() - start
  })
  expect(pauses[0]).toBeLessThanOrEqual(TIMING.retryFirst)
  for (const pause of pauses.slice(6)) {
    expect(pause).toBeGreaterThanOrEqual(TIMING.retryLongest / 2)
    expect(pause).toBeLessThanOrEqual(TIMING.retryLongest)
  }
  expect(new Set(pauses.slice(6)).size).toBeGreaterThan(1)
  latest().hangUp()
  expect(connection.state).toMatchObject({ link: 'offline', failures: 13 })
  connection.wake()
  expect(sockets).toHaveLength(14)
  latest().welcome()
  expect(connection.state).toMatchObject({ link: 'online', failures: 0 })
})

test('C4: a quiet socket that answers pings stays, and one that does not is dropped', () => {
  const socket = connected().latest().welcome()
  for (let round = 1; round <= 5; round++) {
    vi.advanceTimersByTime(TIMING.quiet)
    expect(socket.all('ping')).toHaveLength(round)
    socket.say(pong())
  }
  vi.advanceTimersByTime(TIMING.quiet + TIMING.pong - 1)
  expect(socket.closed).toBe(false)
  vi.advanceTimersByTime(1)
  expect(socket.closed).toBe(true)
})

test('C4: a wake replaces a dead socket within 1.5 s, even if a document was just asked for', () => {
  const { connection, sockets, latest, subscribe } = connected()
  latest().welcome()
  subscribe()
  connection.wake()
  vi.advanceTimersByTime(1500)
  expect(sockets.map((socket) => socket.closed)).toEqual([true, false])
})

test('C4: a slow upload is given time by its size', () => {
  const { connection, latest } = connected()
  const socket = latest().welcome()
  connection.send({ type: 'edit', doc: 'file:a', seq: 1, update: new Uint8Array(1_000_000) })
  connection.wake()
  vi.advanceTimersByTime(60_000)
  expect(socket.closed).toBe(false)
  for (const _ of socket.all('ping')) socket.say(pong())
  connection.wake()
  vi.advanceTimersByTime(TIMING.wake)
  expect(socket.closed).toBe(true)
})

test('C4: a slow download is waited for, and twice as long the next time', () => {
  const { connection, latest, subscribe } = connected()
  for (const allowance of [TIMING.download, 2 * TIMING.download]) {
    const socket = latest().welcome()
    subscribe()
    socket.say(pong())
    connection.wake()
    vi.advanceTimersByTime(allowance)
    expect(socket.closed).toBe(false)
    vi.advanceTimersByTime(TIMING.wake + TIMING.retryFirst + 50)
    expect(socket.closed).toBe(true)
  }
})

test('after a wake the network is tried every second, and later less often again', () => {
  const { connection, latest } = connected()
  const pause = () => {
    const start = Date.now()
    latest().hangUp()
    vi.advanceTimersToNextTimer()
    return Date.now() - start
  }
  connection.wake()
  for (const end = Date.now() + TIMING.awake; Date.now() < end; ) expect(pause()).toBeLessThanOrEqual(1000)
  expect(pause()).toBeGreaterThan(2000)
})
