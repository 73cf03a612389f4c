import { Calls } from './calls.ts'
import { type Address, Connection } from './connection.ts'
import type { Context } from './context.ts'
import { Copies } from './copies.ts'
import { Edits } from './edits.ts'
import type { FromServer } from './frames.generated.ts'
import type { Journal } from './journal.ts'
import type { DocNews, FromEngine, ToEngine } from './messages.ts'
import type { Outbox } from './outbox.ts'
import type { Connect } from './platform.ts'
import { refusal } from './refusals.ts'
import type { Store } from './store.ts'
import { Subscriptions } from './subscriptions.ts'
import { coalesced, type Timing } from './timing.ts'
import { Uploads } from './uploads.ts'

export interface EngineParts {
  address: Address
  connect: Connect
  fetch: typeof fetch
  store: Store
  outbox: Outbox
  journal: Journal
  timing: Timing
  now(): number
}

/** Sends to the named tabs, or to all. */
type Post = (message: FromEngine, tabs: string[] | null) => void

interface Tab {
  open: Set<string>
  keep: string[]
  heard: number
}

/** The leading tab's part: it owns the socket, and works for every tab. It holds bytes, and no Yjs documents. */
export class Engine {
  #parts: EngineParts
  #post: Post
  #tabs = new Map<string, Tab>()
  #connection: Connection
  #copies: Copies
  #subscriptions: Subscriptions
  #edits: Edits
  #uploads: Uploads
  #calls: Calls
  #cleanups: (() => void)[]
  #stopped = false

  constructor(parts: EngineParts, post: Post) {
    const { outbox, journal, timing } = parts
    this.#parts = parts
    this.#post = post
    this.#connection = new Connection({
      ...parts,
      frame: (frame) => this.#receive(frame),
      changed: () => this.#linkChanged(),
      downloading: () => this.#subscriptions.awaited().length > 0,
    })
    const copies = new Copies({
      ...parts,
      loaded: (doc) => {
        for (const news of this.#subscriptions.describe(doc)) this.#publish(news)
        this.#step()
      },
    })
    const context: Context = {
      outbox,
      journal,
      copies,
      timing,
      step: this.#step,
      send: (frame) => this.#connection.send(frame),
      refuse: (work, problem) => {
        const change = refusal(
          outbox,
          work,
          { problem, at: parts.now() },
          (doc) => copies.get(doc)?.log ?? [],
        )
        if (change.add?.length) journal.commit(change)
      },
    }
    this.#copies = copies
    this.#subscriptions = new Subscriptions(context, (news) => this.#publish(news))
    this.#edits = new Edits(context)
    this.#uploads = new Uploads(context, { ...parts, report: () => this.#postProgress(null) })
    this.#calls = new Calls(context, this.#uploads)

    const recovering = setInterval(() => copies.recover(), timing.storeRetry)
    const evicting = setInterval(() => copies.evict(), timing.evict)
    this.#cleanups = [
      () => clearInterval(recovering),
      () => clearInterval(evicting),
      () => this.#uploads.stop(),
      journal.listen(this.#step),
      outbox.listen(({ restart }) => {
        for (const doc of restart) {
          this.#edits.forget(doc)
          this.#subscriptions.restart(doc)
        }
        this.#step()
      }),
    ]
    this.#connection.open()
    this.#postLink(null)
  }

  hear(message: ToEngine): void {
    if (message.type === 'announce') {
      if (this.#subscriptions.isSynced(message.doc)) this.#connection.send(message)
      return
    }
    if (message.type === 'leave') this.#tabs.delete(message.tab)
    else this.#want(message)
    this.#step()
  }

  storeLost(): void {
    this.#copies.rewrite()
  }

  async stop(flush: boolean): Promise<void> {
    this.#stopped = true
    for (const cleanup of this.#cleanups) cleanup()
    this.#connection.close()
    this.#disconnected()
    await this.#copies.stop(flush)
  }

  #want({ tab, open, need, keep, wake }: ToEngine & { type: 'want' }): void {
    const before = this.#tabs.get(tab)?.open
    this.#tabs.set(tab, { open: new Set(open), keep, heard: performance.now() })
    this.#postLink([tab])
    if (!before) this.#postProgress([tab])
    for (const doc of new Set([...need, ...open.filter((doc) => !before?.has(doc))])) {
      this.#subscriptions.reconsider(doc)
      for (const news of this.#subscriptions.describe(doc)) this.#post(news, [tab])
    }
    if (!wake) return
    this.#connection.wake()
    this.#uploads.retry()
    this.#postProgress(null)
    for (const doc of open) this.#subscriptions.reconsider(doc)
  }

  #step = coalesced(() => {
    if (this.#stopped) return
    const { outbox, timing } = this.#parts
    const { online } = this.#connection
    for (const [id, tab] of this.#tabs)
      if (performance.now() - tab.heard > timing.tabGone) this.#tabs.delete(id)
    const urgent = new Set([...this.#open(), ...outbox.edits.keys()])
    const kept = [...this.#tabs.values()].flatMap((tab) => tab.keep)
    const wanted = new Set([...urgent, ...kept, ...this.#subscriptions.awaited()])
    this.#copies.hold(wanted, urgent)
    this.#copies.writeSoon()
    this.#calls.screen()
    this.#subscriptions.align(wanted, online)
    if (!online) return
    for (const doc of [...outbox.edits.keys()]) if (this.#subscriptions.isSynced(doc)) this.#edits.send(doc)
    this.#calls.send()
    this.#uploads.send()
  })

  #receive(frame: FromServer): void {
    switch (frame.type) {
      case 'update':
      case 'peers':
      case 'access':
        this.#subscriptions.receive(frame)
        return
      case 'synced':
      case 'closed':
        this.#edits.forget(frame.doc)
        this.#subscriptions.receive(frame)
        break
      case 'saved':
      case 'resync':
      case 'rejected':
        this.#edits.receive(frame)
        break
      case 'done':
      case 'failed':
        this.#calls.receive(frame)
        for (const doc of this.#open()) this.#subscriptions.reconsider(doc)
    }
    this.#step()
  }

  #open(): string[] {
    return [...this.#tabs.values()].flatMap((tab) => [...tab.open])
  }

  #linkChanged(): void {
    if (!this.#connection.online) this.#disconnected()
    this.#postLink(null)
    this.#step()
  }

  #disconnected(): void {
    this.#subscriptions.disconnected()
    this.#edits.disconnected()
    this.#calls.disconnected()
    this.#uploads.disconnected()
  }

  #postLink(tabs: string[] | null): void {
    this.#post({ type: 'link', ...this.#connection.state }, tabs)
  }

  #postProgress(tabs: string[] | null): void {
    this.#post({ type: 'progress', byKey: new Map(this.#uploads.progress) }, tabs)
  }

  #publish(news: DocNews): void {
    const tabs = [...this.#tabs].flatMap(([id, tab]) => (tab.open.has(news.doc) ? id : []))
    if (tabs.length && !this.#stopped) this.#post(news, tabs)
  }
}
