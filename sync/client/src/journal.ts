import type { Outbox } from './outbox.ts'
import { isFull, type Store } from './store.ts'
import { coalesced, Timer, type Timing } from './timing.ts'
import type { Change } from './work.ts'

/** `unknown`: this visit's work is saved, but the store cannot be read, and may hold some from an earlier one. */
export type Safety = 'saved' | 'on_device' | 'storing' | 'at_risk' | 'unknown'

interface Parts {
  outbox: Outbox
  store: Store
  timing: Timing
  /** Tells the other tabs. With `store`, they are to store the changes themselves. */
  tell(changes: Change[], store: boolean): void
}

/**
 * Carries changes of the outbox to the store, and then to the other tabs. While the store fails, the tabs
 * are told at once and each keeps trying, so work survives as long as any of them does.
 */
export class Journal {
  /** Keys that the server has taken and the store still holds. They leave it with the bytes that replace them. */
  readonly taken = new Set<string>()
  /** Whether writes fail for lack of room. */
  full = false
  #parts: Parts
  #unstored = new Set<string>()
  /** Keys that the next write adds, if they are still in the outbox, or else removes. */
  #due = new Set<string>()
  #untold: Change[] = []
  #failing = false
  #read = false
  #writes: Promise<unknown> = Promise.resolve()
  #retry = new Timer()
  #closed = false
  #listeners = new Set<() => void>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  get safety(): Safety {
    if (this.#unstored.size) return this.#failing ? 'at_risk' : 'storing'
    const { commands, edits } = this.#parts.outbox
    if (commands.length || edits.size) return 'on_device'
    return this.#read ? 'saved' : 'unknown'
  }

  isStored(key: string): boolean {
    return !this.#unstored.has(key)
  }

  /** `listener` hears when the store has caught up or fallen behind. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  /** Changes that are committed in one run of code are stored in one transaction. */
  commit(change: Change): void {
    this.#untold.push(change)
    // A restart cannot wait: it has to reach the tabs ahead of the document's new content.
    if (change.restart?.length) this.#tell(this.#untold.length, true)
    this.hear(change, true)
  }

  hear(change: Change, store: boolean): void {
    const { outbox } = this.#parts
    for (const key of change.remove ?? []) this.#unstored.delete(key)
    if (store) {
      for (const { key } of change.add ?? []) {
        if (outbox.wasRemoved(key)) continue
        this.#unstored.add(key)
        this.#due.add(key)
      }
      for (const key of change.remove ?? []) this.#due.add(key)
      this.#writeSoon()
    }
    outbox.apply(change)
  }

  /** The server has taken this work. */
  settle(keys: string[]): void {
    for (const key of keys) this.taken.add(key)
    const change = { remove: keys, taken: true }
    // Other tabs hear of a backlog's progress as it is cleared from the store.
    if (!this.#parts.outbox.hasBacklog || this.#failing) this.#parts.tell([change], false)
    this.hear(change, false)
  }

  /** Taken work has left the store. A tab that opened meanwhile read it there, and has yet to hear. */
  cleared(keys: string[]): void {
    for (const key of keys) this.taken.delete(key)
    if (keys.length) this.#parts.tell([{ remove: keys, taken: true }], false)
  }

  /** Picks up what a tab stored just before it closed, and stores again what a wipe took. */
  async review(leading: boolean): Promise<void> {
    const { outbox, store } = this.#parts
    const expected = [...outbox.entries.keys()].filter((key) => this.isStored(key))
    const found = await store
      .work((key) => outbox.entries.has(key) || outbox.wasRemoved(key))
      .catch(() => null)
    this.#read ||= found !== null
    const present = new Set(found?.keys)
    const missing = expected.flatMap((key) => (present.has(key) ? [] : (outbox.entries.get(key) ?? [])))
    if (missing.length) this.hear({ add: missing }, true)
    if (found?.unknown.length) this.hear({ add: found.unknown }, false)
    if (leading) for (const key of present) if (outbox.wasRemoved(key)) this.taken.add(key)
    this.#notify()
  }

  /** Tells a new tab of the work that it cannot find in the store. */
  introduce(): void {
    const add = [...this.#unstored].flatMap((key) => this.#parts.outbox.entries.get(key) ?? [])
    if (this.#failing && add.length) this.#parts.tell([{ add }], true)
  }

  /** Resolves when everything committed so far is stored, or has failed to be. */
  async flush(): Promise<void> {
    this.#write()
    await this.#writes
  }

  async close(): Promise<void> {
    this.#closed = true
    this.#retry.clear()
    await this.flush()
  }

  #writeSoon = coalesced(() => {
    if (!this.#failing) return this.#write()
    this.#tell(this.#untold.length, true)
    this.#retryLater()
  })

  #retryLater(): void {
    if (!this.#closed) this.#retry.within(this.#parts.timing.storeRetry, () => this.#write())
  }

  /** Does not wait for earlier writes: the page may be about to close. */
  #write(): void {
    const keys = new Set(this.#due)
    this.#due.clear()
    // A file that does not fit must not keep what is typed out of the store.
    for (const { key } of this.#failing ? this.#parts.outbox.uploads : [])
      if (keys.delete(key)) this.#store([key])
    if (keys.size) this.#store([...keys])
  }

  #store(keys: string[]): void {
    const { outbox, store } = this.#parts
    const last = this.#untold.at(-1)
    const add = keys.flatMap((key) => outbox.entries.get(key) ?? [])
    const failure = store.write({ add, remove: keys.filter((key) => !outbox.entries.has(key)) }).then(
      () => null,
      (error: unknown) => ({ error }),
    )
    this.#writes = this.#writes.then(async () => {
      const failed = await failure
      const stored = failed === null
      for (const key of keys) {
        if (stored) this.#unstored.delete(key)
        else this.#due.add(key)
      }
      this.#failing = !stored || (this.#failing && this.#due.size > 0)
      this.full = stored ? this.full && this.#failing : isFull(failed.error)
      if (this.#failing) this.#retryLater()
      this.#tell(last ? this.#untold.indexOf(last) + 1 : 0, !stored)
      this.#notify()
    })
  }

  #tell(count: number, store: boolean): void {
    if (count) this.#parts.tell(this.#untold.splice(0, count), store)
  }

  #notify(): void {
    for (const listener of [...this.#listeners]) queueMicrotask(listener)
  }
}
