import { decode, encode } from '@msgpack/msgpack'
import { type FromDevice, type FromServer, PROTOCOL } from './frames.generated.ts'
import type { LinkState } from './messages.ts'
import type { Connect, Socket } from './platform.ts'
import { backoff, Timer, type Timing } from './timing.ts'

/** The slowest upload that is waited for at first: 128 kbit/s. */
const BYTES_PER_MILLISECOND = 16
const LARGE_FRAME_BYTES = 4096
const FINAL_CLOSES: Record<number, 'signed_out' | 'outdated'> = { 4401: 'signed_out', 4426: 'outdated' }

export interface Address {
  url: string
  person: string
  token?: string
}

interface Parts {
  address: Address
  connect: Connect
  timing: Timing
  frame(frame: FromServer): void
  changed(): void
  /** Whether the server owes a document, which may be one large frame. */
  downloading(): boolean
}

/** Keeps one welcomed socket open, and notices when it has died without a word. */
export class Connection {
  state: LinkState = { link: 'connecting', failures: 0, skew: null }
  #parts: Parts
  #socket: Socket | null = null
  /** Runs until the next try, the next ping, or the moment to give up on the socket. */
  #timer = new Timer()
  #attempts = 0
  #openedAt = 0
  #wokeAt = -Infinity
  #handshake = 0
  /** For each unanswered ping, the bytes that were sent ahead of it; and the bytes sent since the last. */
  #pings: number[] = []
  #bytes = 0
  #heardSinceSubscribe = true
  #probing = false
  /** Doubles when a transfer outlasts its allowance, so that any link gets it through in the end. */
  #slowness = 1

  constructor(parts: Parts) {
    this.#parts = parts
  }

  get online(): boolean {
    return this.state.link === 'online'
  }

  open(): void {
    const { address, connect, timing } = this.#parts
    const token = address.token ? `&token=${encodeURIComponent(address.token)}` : ''
    this.#openedAt = performance.now()
    this.#timer.set(timing.connect, () => this.#lost())
    const socket = connect(`${address.url}?protocol=${PROTOCOL}${token}`, {
      frame: (bytes) => this.#socket === socket && this.#receive(bytes),
      close: (code) => this.#socket === socket && this.#lost(FINAL_CLOSES[code]),
    })
    this.#socket = socket
  }

  send(frame: FromDevice): void {
    if (frame.type === 'subscribe') {
      // The pong comes ahead of the documents, and tells a long download from a socket that was dead already.
      if (!this.#parts.downloading()) this.#heardSinceSubscribe = false
      this.#probe(this.#parts.timing.pong)
    }
    const bytes = encode(frame)
    this.#socket?.send(bytes)
    this.#bytes += bytes.length
    if (bytes.length > LARGE_FRAME_BYTES) this.#ping()
  }

  wake(): void {
    const { timing } = this.#parts
    const patience = Math.min(Math.max(timing.wake, this.#handshake), timing.pong)
    this.#wokeAt = performance.now()
    if (this.online) {
      this.#probe(patience)
    } else if (this.#socket ? performance.now() - this.#openedAt > patience : this.#timer.running) {
      this.close()
      this.#attempts = 0
      this.open()
    }
  }

  close(): void {
    const socket = this.#socket
    this.#socket = null
    socket?.close()
    this.#timer.clear()
    this.#pings = []
    this.#bytes = 0
    this.#probing = false
  }

  #receive(bytes: Uint8Array): void {
    const { address, timing } = this.#parts
    let frame: FromServer
    try {
      frame = decode(bytes) as FromServer
    } catch {
      this.#lost()
      return
    }
    this.#probing = false
    this.#heardSinceSubscribe = true
    this.#timer.set(timing.quiet, () => this.#probe(timing.pong))
    if (frame.type === 'pong') {
      this.#pings.shift()
      // A pong that queued behind a download carries an old time.
      const skew = frame.time - Date.now() / 1000
      if (Math.abs(skew - (this.state.skew ?? 0)) > 1 && !this.#parts.downloading()) this.#set({ skew })
    } else if (frame.type !== 'welcome') {
      this.#parts.frame(frame)
    } else if (frame.person.id === address.person) {
      this.#handshake = performance.now() - this.#openedAt
      this.#set({ link: 'online', failures: 0, skew: frame.time - Date.now() / 1000 })
    } else {
      this.#lost('signed_out')
    }
  }

  #ping(): void {
    this.#socket?.send(encode({ type: 'ping' }))
    this.#pings.push(this.#bytes)
    this.#bytes = 0
  }

  /** A socket shows nothing of a frame until all of it is there, so transfers get time by their size. */
  #probe(patience: number): void {
    const { timing, downloading } = this.#parts
    this.#ping()
    const upload = this.#pings.reduce((sum, bytes) => sum + bytes, 0) / BYTES_PER_MILLISECOND
    const download = downloading() && this.#heardSinceSubscribe ? timing.download : 0
    const allowance = (upload + download) * this.#slowness
    if (!this.#probing) this.#timer.clear()
    this.#probing = true
    this.#timer.within(patience + allowance, () => {
      if (allowance > patience) this.#slowness = Math.min(this.#slowness * 2, 32)
      this.#attempts = 0
      this.#lost()
    })
  }

  #lost(final?: 'signed_out' | 'outdated'): void {
    const { timing } = this.#parts
    const welcomed = this.online
    this.close()
    // A server that welcomes and then closes at once is backed away from like one that never answers.
    if (welcomed && performance.now() - this.#openedAt > timing.retryLongest) this.#attempts = 0
    const longest = performance.now() - this.#wokeAt < timing.awake ? timing.retryAwake : Infinity
    if (!final) this.#timer.set(backoff(timing, this.#attempts++, longest), () => this.open())
    if (welcomed) this.#set({ link: final ?? 'connecting' })
    else this.#set({ link: final ?? 'offline', failures: this.state.failures + 1 })
  }

  #set(fields: Partial<LinkState>): void {
    this.state = { ...this.state, ...fields }
    this.#parts.changed()
  }
}
