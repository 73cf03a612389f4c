/** A browser profile in Node: tabs that share a store, a lock and a channel, and that can freeze or crash. */

import 'fake-indexeddb/auto'
import { openDB } from 'idb'
import { Device, type DeviceOptions, newId } from '../src/index.ts'
import { IndexedDbStore } from '../src/indexeddb.ts'
import {
  broadcastChannel,
  type Channel,
  type Connect,
  connectWebSocket,
  type Lock,
  webLock,
} from '../src/platform.ts'
import type { Store } from '../src/store.ts'

export type Command = { type: string; [field: string]: unknown }
export type StoreFault = 'full' | 'nearly full' | 'broken' | 'hung' | null
type Options = Pick<DeviceOptions, 'url' | 'person' | 'token' | 'timing' | 'connect' | 'fetch'> & {
  locks?: boolean
}

export class Browser {
  name = newId()
  options: Options
  fault: StoreFault = null
  writes = 0

  constructor(options: Options) {
    this.options = options
  }

  async tab(): Promise<Tab> {
    const tab = new Tab(this)
    await tab.open()
    return tab
  }

  /** Every row of every table. */
  async rows() {
    const database = await openDB(this.name)
    const [outbox, heads, logs] = await Promise.all(
      ['outbox', 'heads', 'logs'].map((name) => database.getAll(name)),
    )
    database.close()
    return { outbox: outbox ?? [], heads: heads ?? [], logs: logs ?? [] }
  }

  /** As "clear site data" does. */
  wipe(): Promise<void> {
    return new IndexedDbStore(this.name).erase()
  }
}

export class Tab {
  device!: Device<Command>
  #browser: Browser
  #crashed = false
  /** What happens once a frozen tab thaws. */
  #frozen: (() => void)[] | null = null
  /** What the browser frees when a tab dies. */
  #resources = new Set<() => void>()

  constructor(browser: Browser) {
    this.#browser = browser
  }

  async open(): Promise<void> {
    const { options } = this.#browser
    this.device = await Device.open({
      ...options,
      store: this.#store(),
      connect: this.#connect(options.connect ?? connectWebSocket),
      lock: options.locks === false ? null : this.#lock(),
      channel: this.#channel(),
    })
  }

  freeze(): void {
    this.#frozen ??= []
  }

  thaw(): void {
    const waiting = this.#frozen ?? []
    this.#frozen = null
    for (const action of waiting) action()
  }

  /** Ends the tab with no chance to store or say anything more. */
  async crash(): Promise<void> {
    this.#crashed = true
    for (const free of this.#resources) free()
    await this.device.close()
  }

  #whenRunning<A extends unknown[]>(action: (...values: A) => void): (...values: A) => void {
    return (...values) => {
      if (this.#frozen) this.#frozen.push(() => action(...values))
      else if (!this.#crashed) action(...values)
    }
  }

  #store(): Store {
    const browser = this.#browser
    const store = new IndexedDbStore(browser.name)
    const check = async (grows = false, hasFile = false) => {
      if (this.#crashed || browser.fault === 'broken') throw new DOMException('Lost', 'UnknownError')
      if (browser.fault === 'hung') await new Promise(() => {})
      if ((browser.fault === 'full' && grows) || (browser.fault === 'nearly full' && hasFile))
        throw new DOMException('Full', 'QuotaExceededError')
    }
    return {
      work: (known) => check().then(() => store.work(known)),
      docs: () => check().then(() => store.docs()),
      load: (docs) => check().then(() => store.load(docs)),
      evict: (budget, spare) => check().then(() => store.evict(budget, spare)),
      write: async (batch) => {
        await check(
          Boolean(batch.add?.length || batch.copies?.length),
          batch.add?.some(({ kind }) => kind === 'upload'),
        )
        browser.writes += 1
        await store.write(batch)
      },
      watch: (listener) => store.watch(listener),
      close: () => store.close(),
      erase: () => store.erase(),
    }
  }

  #connect(connect: Connect): Connect {
    return (url, on) => {
      if (this.#crashed) return { send() {}, close() {} }
      const socket = connect(url, { frame: this.#whenRunning(on.frame), close: this.#whenRunning(on.close) })
      const close = () => {
        this.#resources.delete(close)
        socket.close()
      }
      this.#resources.add(close)
      return { send: this.#whenRunning((frame) => socket.send(frame)), close }
    }
  }

  #lock(): Lock {
    const lock = webLock(this.#browser.name) as Lock
    return ({ steal, granted, stolen }) => {
      const release = lock({
        steal: steal && !this.#frozen && !this.#crashed,
        granted: this.#whenRunning(granted),
        stolen: this.#whenRunning(stolen),
      })
      this.#resources.add(release)
      return release
    }
  }

  #channel(): Channel {
    const channel = broadcastChannel(this.#browser.name)
    return {
      post: this.#whenRunning(channel.post),
      listen: (listener) => channel.listen(this.#whenRunning(listener)),
      close: channel.close,
    }
  }
}
