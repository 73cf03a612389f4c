import { Copy } from './copy.ts'
import type { Journal } from './journal.ts'
import type { Outbox } from './outbox.ts'
import { type Budget, isFull, type Store, type StoredCopy } from './store.ts'
import { Timer, type Timing } from './timing.ts'

const BUDGET: Budget = { docs: 2_000, bytes: 256 * 2 ** 20 }
const NOTHING: Budget = { docs: 0, bytes: 0 }
const READ_AT_ONCE = 20
/** How many copies that nobody wants stay in memory because the store would not take them. */
const STRANDED = 200
/** How stale a copy's time of last use may get before it is worth a write, in milliseconds. */
const USE_PRECISION = 3_600_000

interface Parts {
  store: Store
  outbox: Outbox
  journal: Journal
  timing: Timing
  loaded(doc: string): void
}

/** The copies that the leader holds in memory, and their way to and from the store. */
export class Copies {
  #parts: Parts
  #copies = new Map<string, Copy>()
  #wanted: ReadonlySet<string> = new Set()
  #loading = new Set<string>()
  /** Blank only because the store could not be read. */
  #unread = new Set<string>()
  #dirty = new Set<string>()
  #writing: Promise<void> | null = null
  #timer = new Timer()
  #stopped = false

  constructor(parts: Parts) {
    this.#parts = parts
  }

  get(doc: string): Copy | undefined {
    return this.#copies.get(doc)
  }

  /** Loads what is wanted, `first` ahead of the rest, and lets go of what is not. */
  async hold(wanted: ReadonlySet<string>, first: ReadonlySet<string>): Promise<void> {
    this.#wanted = wanted
    const missing = [...wanted].filter((doc) => !this.#copies.has(doc) && !this.#loading.has(doc))
    const loads = [true, false].map((urgent) =>
      this.#load(missing.filter((doc) => first.has(doc) === urgent)),
    )
    if (!this.#writing) this.#trim()
    await Promise.all(loads)
  }

  /** Takes up the copies that another writer has stored since. */
  async reread(isIdle: (doc: string) => boolean): Promise<void> {
    const held = [...this.#copies.values()].map((copy) => ({ copy, revision: copy.revision }))
    const found = await this.#read(held.map(({ copy }) => copy.doc)).catch(() => [])
    for (const [index, { copy, revision }] of held.entries()) {
      const { doc } = copy
      const stored = found[index]
      const untouched = this.#copies.get(doc) === copy && copy.revision === revision && !this.#dirty.has(doc)
      if (!stored || stored.head.revision === revision || !untouched || !isIdle(doc) || this.#writing)
        continue
      this.#copies.set(doc, new Copy(doc, stored))
      this.#parts.loaded(doc)
    }
  }

  changed(doc: string): void {
    this.#dirty.add(doc)
    this.writeSoon()
  }

  /** Replaces a copy with a blank one. */
  drop(doc: string): Copy {
    const copy = new Copy(doc)
    this.#copies.set(doc, copy)
    this.#unread.delete(doc)
    this.changed(doc)
    return copy
  }

  /** The store may have been wiped. */
  rewrite(): void {
    for (const [doc, copy] of this.#copies) if (copy.cursor !== null) this.changed(doc)
  }

  /** Tries again what could not be read, and makes room for work that does not fit. */
  recover(): void {
    if (this.#parts.journal.full) void this.evict(NOTHING)
    void this.#load([...this.#unread].filter((doc) => !this.#loading.has(doc)))
  }

  async evict(budget = BUDGET): Promise<void> {
    await this.#parts.store.evict(budget, this.#wanted).catch(() => {})
  }

  writeSoon(delay = this.#parts.timing[this.#parts.outbox.hasBacklog ? 'progress' : 'batch']): void {
    if (this.#stopped || this.#writing || !(this.#dirty.size || this.#parts.journal.taken.size)) return
    this.#timer.within(delay, () => {
      this.#writing = this.#write().then((written) => {
        this.#writing = null
        this.#trim()
        this.writeSoon(written ? undefined : this.#parts.timing.storeRetry)
      })
    })
  }

  /** A leader that was replaced does not `flush`, since its successor may have stored newer copies. */
  async stop(flush: boolean): Promise<void> {
    this.#stopped = true
    this.#timer.clear()
    await (flush ? this.flush() : this.#writing)
  }

  async flush(): Promise<void> {
    await this.#writing
    await this.#write()
  }

  async #load(docs: string[]): Promise<void> {
    if (!docs.length) return
    for (const doc of docs) this.#loading.add(doc)
    const found = await this.#read(docs).catch(() => null)
    for (const [index, doc] of docs.entries()) {
      this.#loading.delete(doc)
      const held = this.#copies.get(doc)
      const stored = found?.[index] ?? null
      const stillUnread = this.#unread.has(doc) && held?.cursor === null
      if (found) this.#unread.delete(doc)
      if (this.#stopped || (held && !(stillUnread && stored))) continue
      if (!found) this.#unread.add(doc)
      this.#copies.set(doc, new Copy(doc, stored))
      if (stored && Date.now() - stored.head.used > USE_PRECISION) this.changed(doc)
      this.#parts.loaded(doc)
    }
  }

  /** In short transactions, so that new work can be stored in between. */
  async #read(docs: string[]): Promise<(StoredCopy | null)[]> {
    const found = []
    for (let start = 0; start < docs.length; start += READ_AT_ONCE) {
      found.push(...(await this.#parts.store.load(docs.slice(start, start + READ_AT_ONCE))))
    }
    return found
  }

  async #write(): Promise<boolean> {
    const { store, journal } = this.#parts
    const docs = [...this.#dirty]
    const remove = [...journal.taken]
    if (!docs.length && !remove.length) return true
    this.#dirty.clear()
    const copies = docs.flatMap((doc) => this.#copies.get(doc)?.nextWrite() ?? [])
    const drop = docs.filter((doc) => this.#copies.get(doc)?.cursor === null)
    try {
      await store.write({ copies, drop, remove })
      journal.cleared(remove)
      return true
    } catch (error) {
      for (const doc of docs) this.#dirty.add(doc)
      if (isFull(error)) await this.evict(NOTHING)
      await store.write({ remove }).then(
        () => journal.cleared(remove),
        () => {},
      )
      return false
    }
  }

  #trim(): void {
    let stranded = 0
    for (const doc of [...this.#copies.keys()].reverse()) {
      if (this.#wanted.has(doc) || (this.#dirty.has(doc) && ++stranded <= STRANDED)) continue
      this.#copies.delete(doc)
      this.#dirty.delete(doc)
      this.#unread.delete(doc)
    }
  }
}
