import { IndexedDbStore } from './indexeddb.ts'
import type { Store } from './store.ts'

export interface Socket {
  send(frame: Uint8Array<ArrayBuffer>): void
  close(): void
}

export type Connect = (
  url: string,
  on: { frame(frame: Uint8Array): void; close(code: number): void },
) => Socket

/** Asks for the tabs' one lock, and returns a function that withdraws the request or gives the lock up. */
export type Lock = (request: { steal: boolean; granted(): void; stolen(): void }) => () => void

/** Reaches every other tab, in order. */
export interface Channel {
  post(message: unknown): void
  listen(listener: (message: unknown) => void): void
  close(): void
}

/** What a device needs from its surroundings. */
export interface Platform {
  store: Store
  connect: Connect
  /** Carries uploads. */
  fetch: typeof fetch
  /** Without one, each tab has its own socket. */
  lock: Lock | null
  channel: Channel
}

export const connectWebSocket: Connect = (url, on) => {
  const socket = new WebSocket(url)
  socket.binaryType = 'arraybuffer'
  socket.onmessage = (event) => on.frame(new Uint8Array(event.data))
  socket.onclose = (event) => on.close(event.code)
  return socket
}

export function webLock(name: string): Lock | null {
  const locks = globalThis.navigator?.locks
  if (!locks) return null
  return ({ steal, granted, stolen }) => {
    const ended = new AbortController()
    const { signal } = ended
    const hold = async () => {
      if (signal.aborted) return
      await new Promise((release) => {
        signal.addEventListener('abort', release)
        granted()
      })
    }
    locks.request(name, steal ? { steal } : { signal }, hold).catch((error: Error) => {
      if (signal.aborted) return
      // Where the browser denies locks, as with site data blocked, this tab goes ahead by itself.
      if (error.name === 'AbortError') stolen()
      else granted()
    })
    return () => ended.abort()
  }
}

export function broadcastChannel(name: string): Channel {
  const channel = new BroadcastChannel(name)
  return {
    post: (message) => channel.postMessage(message),
    listen: (listener) => channel.addEventListener('message', (event) => listener(event.data)),
    close: () => channel.close(),
  }
}

/** Fills in the parts that are not given with the web's, all named after the account. */
export function platformFor(person: string, given: Partial<Platform>): Platform {
  const name = `plait:${person}`
  return {
    store: given.store ?? new IndexedDbStore(name),
    connect: given.connect ?? connectWebSocket,
    fetch: given.fetch ?? fetch,
    lock: given.lock === undefined ? webLock(name) : given.lock,
    channel: given.channel ?? broadcastChannel(name),
  }
}
