/** A browser whose sockets end in the test, which says each of the server's frames itself. */

import { decode, encode } from '@msgpack/msgpack'
import { expect, onTestFinished, vi } from 'vitest'
import * as Y from 'yjs'
import type { FromDevice, FromServer, Problem, Synced } from '../src/frames.generated.ts'
import type { Replica } from '../src/index.ts'
import type { Connect } from '../src/platform.ts'
import type { Timing } from '../src/timing.ts'
import { Browser, type Tab } from './browser.ts'

const NEVER = 3_600_000
/** Nothing times out unless a test asks for it, so a slow machine changes no outcome. */
const TIMING: Partial<Timing> = {
  ...{ connect: NEVER, quiet: NEVER, pong: NEVER, wake: NEVER, store: NEVER, linger: NEVER },
  ...{ leader: NEVER, leaderAwaited: NEVER, slept: NEVER },
  ...{ retryFirst: 2, retryLongest: 10, storeRetry: 10, batch: 5, review: 50 },
}

export const FORBIDDEN: Problem = { code: 'forbidden', message: 'Viewers cannot do this.', retry: false }
export const BUSY: Problem = { code: 'unavailable', message: 'Try again.', retry: true }

export function until<T>(condition: () => T | Promise<T>): Promise<T> {
  return vi.waitUntil(condition, { timeout: 20_000, interval: 2 }) as Promise<T>
}

export function content(replica: Replica): Y.Text {
  return replica.state.get().doc.getText('content')
}

export function shows(replica: Replica, text: string): Promise<void> {
  return expect.poll(() => content(replica).toString(), { timeout: 20_000, interval: 2 }).toBe(text)
}

/** A document as the server holds it. */
export class Original {
  doc = new Y.Doc()
  #commits = 0

  constructor(text = '') {
    this.append(text)
  }

  get cursor(): string {
    return `${this.doc.clientID}.${this.#commits}`
  }

  get text(): string {
    return this.doc.getText('content').toString()
  }

  append(text: string): { cursor: string; update: Uint8Array } {
    const before = Y.encodeStateVector(this.doc)
    this.doc.getText('content').insert(this.text.length, text)
    this.#commits += 1
    return { cursor: this.cursor, update: Y.encodeStateAsUpdate(this.doc, before) }
  }

  accept(update: Uint8Array): void {
    Y.applyUpdate(this.doc, update)
    this.#commits += 1
  }

  synced(doc: string, fields: Partial<Synced> = {}): Synced {
    const state = { update: Y.encodeStateAsUpdate(this.doc), vector: Y.encodeStateVector(this.doc) }
    return { type: 'synced', doc, cursor: this.cursor, writable: true, reset: false, ...state, ...fields }
  }
}

type Sent<T> = Extract<FromDevice, { type: T }>

export class ServerEnd {
  frames: FromDevice[] = []
  closed = false
  #on: Parameters<Connect>[1]
  #taken = new Set<FromDevice>()

  constructor(on: Parameters<Connect>[1]) {
    this.#on = on
  }

  say(frame: FromServer): void {
    this.#on.frame(encode(frame))
  }

  welcome(person = 'owner', time = Date.now() / 1000): this {
    this.say({ type: 'welcome', person: { id: person, name: person }, time })
    return this
  }

  hangUp(code = 1006): void {
    this.#on.close(code)
  }

  all<T extends FromDevice['type']>(type: T): Sent<T>[] {
    return this.frames.filter((frame) => frame.type === type) as Sent<T>[]
  }

  async next<T extends FromDevice['type']>(type: T): Promise<Sent<T>> {
    const frame = (await until(() => this.all(type).find((frame) => !this.#taken.has(frame)))) as Sent<T>
    this.#taken.add(frame)
    return frame
  }

  /** Answers the next subscription with `original`. */
  async serve(original: Original, fields: Partial<Synced> = {}): Promise<void> {
    for (const { doc } of (await this.next('subscribe')).docs) this.say(original.synced(doc, fields))
  }

  /** Commits the next edit to `original`, and acknowledges it with no echo. */
  async save(original: Original): Promise<void> {
    const { doc, seq, update } = await this.next('edit')
    original.accept(update)
    this.say({ type: 'saved', doc, seq })
  }
}

export class Scene {
  browser: Browser
  sockets: ServerEnd[] = []
  #tabs: Tab[] = []
  #answered = new Set<ServerEnd>()

  constructor(timing: Partial<Timing> = {}, locks = true) {
    const connect: Connect = (_, on) => {
      const end = new ServerEnd(on)
      this.sockets.push(end)
      return {
        send: (frame) => end.frames.push(decode(frame) as FromDevice),
        close: () => {
          end.closed = true
        },
      }
    }
    const address = { url: 'ws://scripted/sync', person: 'owner' }
    this.browser = new Browser({ ...address, connect, locks, timing: { ...TIMING, ...timing } })
    onTestFinished(async () => {
      await Promise.all(this.#tabs.map((tab) => tab.crash()))
    })
  }

  async tab(): Promise<Tab> {
    const tab = await this.browser.tab()
    this.#tabs.push(tab)
    return tab
  }

  async device() {
    return (await this.tab()).device
  }

  /** The next socket that is open and has not been handed out. */
  async socket(): Promise<ServerEnd> {
    const end = (await until(() =>
      this.sockets.find((end) => !end.closed && !this.#answered.has(end)),
    )) as ServerEnd
    this.#answered.add(end)
    return end
  }

  async welcome(): Promise<ServerEnd> {
    return (await this.socket()).welcome()
  }

  /** A tab that is online, with `file:a` synced. */
  async editing(text = '') {
    const original = new Original(text)
    const tab = await this.tab()
    const replica = tab.device.open('file:a')
    const socket = await this.welcome()
    await socket.serve(original)
    await until(() => replica.state.get().synced)
    return { original, tab, device: tab.device, replica, socket }
  }
}

export function work(device: Tab['device'], expected: string): Promise<boolean> {
  return until(() => device.status.get().work === expected)
}
