import { type Address, Connection } from './connection.ts'
import type { FromServer } from './frames.generated.ts'
import type { Journal } from './journal.ts'
import type { DocNews, FromEngine, ToEngine } from './messages.ts'
import type { Outbox } from './outbox.ts'
import type { Connect } from './platform.ts'
import { Session } from './session.ts'
import type { Store } from './store.ts'
import { coalesced, Timer, type Timing } from './timing.ts'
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
  #session: Session<Uploads>
  #cleanups: (() => void)[]
  #stopped = false
  #unpublished: DocNews[] = []
  #publishing = new Timer()

  constructor(parts: EngineParts, post: Post) {
    const { journal, timing } = parts
    this.#parts = parts
    this.#post = post
    this.#connection = new Connection({
      ...parts,
      frame: (frame) => this.#receive(frame),
      changed: () => this.#linkChanged(),
      downloading: () => this.#session.subscriptions.awaited().length > 0,
    })
    this.#session = new Session({
      ...parts,
      pipelined: false,
      step: this.#step,
      send: (frame) => this.#connection.send(frame),
      publish: (news) => this.#publish(news),
      uploads: (context) => new Uploads(context, { ...parts, report: () => this.#postProgress(null) }),
    })
    const { copies } = this.#session

    const recovering = setInterval(() => copies.recover(), timing.storeRetry)
    const evicting = setInterval(() => copies.evict(), timing.evict)
    this.#cleanups = [
      () => clearInterval(recovering),
      () => clearInterval(evicting),
      () => this.#session.uploads.stop(),
      journal.listen(this.#step),
      () => this.#publishing.clear(),
      this.#session.stop,
    ]
    this.#connection.open()
    this.#postLink(null)
  }

  hear(message: ToEngine): void {
    if (message.type === 'announce') {
      if (this.#session.subscriptions.isSynced(message.doc)) this.#connection.send(message)
      return
    }
    if (message.type === 'leave') this.#tabs.delete(message.tab)
    else this.#want(message)
    this.#step()
  }

  storeLost(): void {
    this.#session.copies.rewrite()
  }

  async stop(flush: boolean): Promise<void> {
    this.#stopped = true
    for (const cleanup of this.#cleanups) cleanup()
    this.#connection.close()
    this.#disconnected()
    await this.#session.copies.stop(flush)
  }

  #want({ tab, open, need, keep, wake }: ToEngine & { type: 'want' }): void {
    if (this.#unpublished.length) this.#flush()
    const before = this.#tabs.get(tab)?.open
    this.#tabs.set(tab, { open: new Set(open), keep, heard: performance.now() })
    this.#postLink([tab])
    if (!before) this.#postProgress([tab])
    for (const doc of new Set([...need, ...open.filter((doc) => !before?.has(doc))])) {
      this.#session.subscriptions.reconsider(doc)
      for (const news of this.#session.subscriptions.describe(doc)) this.#post(news, [tab])
    }
    if (!wake) return
    this.#connection.wake()
    this.#reread()
    this.#session.uploads.retry()
    this.#postProgress(null)
    for (const doc of open) this.#session.subscriptions.reconsider(doc)
  }

  #step = coalesced(() => {
    if (this.#stopped) return
    const { outbox, timing } = this.#parts
    const { online } = this.#connection
    const { calls, copies, edits, subscriptions, uploads } = this.#session
    for (const [id, tab] of this.#tabs)
      if (performance.now() - tab.heard > timing.tabGone) this.#tabs.delete(id)
    const urgent = new Set([...this.#open(), ...outbox.edits.keys()])
    const kept = [...this.#tabs.values()].flatMap((tab) => tab.keep)
    const wanted = new Set([...urgent, ...kept, ...subscriptions.awaited()])
    void copies.hold(wanted, urgent)
    copies.writeSoon()
    calls.screen()
    if (online) {
      for (const doc of [...outbox.edits.keys()]) if (subscriptions.isSynced(doc)) edits.send(doc)
      calls.send()
      uploads.send()
    }
    // What nobody has open is fetched after a backlog, in one piece, and not once for each of its commands.
    subscriptions.align(wanted, online, calls.isDraining ? urgent : wanted)
  })

  #receive(frame: FromServer): void {
    this.#session.receive(frame)
    if (frame.type === 'update' || frame.type === 'peers' || frame.type === 'access') return
    if (frame.type === 'done' || frame.type === 'failed') {
      for (const doc of this.#open()) this.#session.subscriptions.reconsider(doc)
    }
    this.#step()
  }

  /** With no server to ask, the store may still hold news that a background sync put there. */
  #reread(): void {
    const { copies, subscriptions } = this.#session
    if (this.#parts.store.shared && !this.#connection.online) {
      void copies.reread((doc) => subscriptions.isIdle(doc))
    }
  }

  #open(): string[] {
    return [...this.#tabs.values()].flatMap((tab) => [...tab.open])
  }

  #linkChanged(): void {
    if (!this.#connection.online) this.#disconnected()
    if (this.#connection.state.failures === 1) this.#reread()
    this.#postLink(null)
    this.#step()
  }

  #disconnected(): void {
    this.#session.disconnected()
    this.#session.uploads.disconnected()
  }

  #postLink(tabs: string[] | null): void {
    this.#post({ type: 'link', ...this.#connection.state }, tabs)
  }

  #postProgress(tabs: string[] | null): void {
    this.#post({ type: 'progress', byKey: new Map(this.#session.uploads.progress) }, tabs)
  }

  #publish(news: DocNews): void {
    this.#unpublished.push(news)
    if (news.type !== 'update' || !this.#session.calls.isDraining) this.#flush()
    else this.#publishing.within(this.#parts.timing.progress, () => this.#flush())
  }

  #flush(): void {
    this.#publishing.clear()
    for (const news of this.#unpublished.splice(0)) {
      const tabs = [...this.#tabs].flatMap(([id, tab]) => (tab.open.has(news.doc) ? id : []))
      if (tabs.length && !this.#stopped) this.#post(news, tabs)
    }
  }
}
