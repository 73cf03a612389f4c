import type { Work } from './work.ts'

/** What is known of a stored document besides its bytes. */
export interface Head {
  doc: string
  cursor: string
  vector: Uint8Array
  writable: boolean
  /** Changes when the copy starts from nothing. Bytes of different generations never mix. */
  generation: string
  /** Changes with every write. */
  revision: string
  /** How many updates the log holds, and their size. */
  length: number
  bytes: number
  used: number
}

export interface StoredCopy {
  head: Head
  log: Uint8Array[]
}

export interface CopyWrite extends StoredCopy {
  /** If the store still has this revision, it has the start of `log` and only the rest is written. */
  extends: string | null
}

/** One transaction. */
export interface Batch {
  add?: Work[]
  remove?: string[]
  copies?: CopyWrite[]
  drop?: string[]
}

export type Spared = Pick<ReadonlySet<string>, 'has'>

export interface Budget {
  docs: number
  bytes: number
}

/** One account's durable state, shared by its tabs. Writes take effect in the order of the calls. */
export interface Store {
  /** Whether something other than the leading tab writes copies to it. */
  readonly shared?: boolean
  /** The keys of all stored work, and the entries that are not `known`. */
  work(known: (key: string) => boolean): Promise<{ keys: string[]; unknown: Work[] }>
  /** The documents that have a copy. */
  docs(): Promise<string[]>
  load(docs: string[]): Promise<(StoredCopy | null)[]>
  write(batch: Batch): Promise<void>
  /** Drops the least recently used copies, except those in `spare` and those with edits in the outbox. */
  evict(budget: Budget, spare: Spared): Promise<void>
  /** `listener` hears when the store was closed from outside, and may have lost its content. */
  watch(listener: () => void): void
  /** Lets go of the store. The next call opens it again. */
  close(): void
  erase(): Promise<void>
}

/** The copies that have to go for the rest to fit, least recently used first. */
export function overBudget(heads: Head[], budget: Budget, isSpared: (doc: string) => boolean): string[] {
  const dropped: string[] = []
  let bytes = heads.reduce((sum, head) => sum + head.bytes, 0)
  for (const head of heads.toSorted((a, b) => a.used - b.used)) {
    if (heads.length - dropped.length <= budget.docs && bytes <= budget.bytes) break
    if (isSpared(head.doc)) continue
    dropped.push(head.doc)
    bytes -= head.bytes
  }
  return dropped
}

export function isFull(error: unknown): boolean {
  return (error as Error | null)?.name === 'QuotaExceededError'
}

/** The slowest disk that is waited for: 5 MB a second. */
const BYTES_PER_MILLISECOND = 5000

/** A store whose calls fail rather than hang, as IndexedDB's do behind a frozen tab. */
export class ImpatientStore implements Store {
  #store: Store
  #patience: number
  /** The size of the files that are being written. Every other call waits behind them. */
  #writing = 0
  #stalled = false
  #closed = false

  constructor(store: Store, patience: number) {
    this.#store = store
    this.#patience = patience
  }

  get shared() {
    return this.#store.shared
  }

  /** The one call that is tried on a stalled store, which is how its recovery is noticed. */
  work(known: (key: string) => boolean) {
    return this.#timed(() => this.#store.work(known), this.#closed)
  }

  docs() {
    return this.#timed(() => this.#store.docs())
  }

  load(docs: string[]) {
    return this.#timed(() => this.#store.load(docs))
  }

  write(batch: Batch) {
    const bytes = (batch.add ?? []).reduce(
      (sum, work) => sum + (work.kind === 'upload' ? work.blob.size : 0),
      0,
    )
    this.#writing += bytes
    return this.#timed(() => this.#store.write(batch)).finally(() => {
      this.#writing -= bytes
    })
  }

  evict(budget: Budget, spare: Spared) {
    return this.#timed(() => this.#store.evict(budget, spare))
  }

  watch(listener: () => void): void {
    this.#store.watch(listener)
  }

  /** For good: a late call must not bring an erased store back. */
  close(): void {
    this.#closed = true
    this.#store.close()
  }

  erase() {
    return this.#timed(() => this.#store.erase(), false)
  }

  #timed<T>(call: () => Promise<T>, refuse = this.#stalled || this.#closed): Promise<T> {
    return new Promise((resolve, reject) => {
      const unavailable = () => reject(new Error("The device's store does not answer."))
      if (refuse) return unavailable()
      const timer = setTimeout(
        () => {
          this.#stalled = true
          this.#store.close()
          unavailable()
        },
        this.#patience + this.#writing / BYTES_PER_MILLISECOND,
      )
      call()
        .then((result) => {
          this.#stalled = false
          resolve(result)
        }, reject)
        .finally(() => clearTimeout(timer))
    })
  }
}
