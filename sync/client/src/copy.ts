import * as Y from 'yjs'
import { newId } from './ids.ts'
import type { CopyWrite, StoredCopy } from './store.ts'
import { docFrom } from './updates.ts'

const SMALLEST_TAIL_TO_COMPACT = 16 * 1024
/** What keeping an update apart costs besides its bytes. */
const UPDATE_OVERHEAD = 64

/** What the server is known to have committed of one document, as bytes. It holds no unsaved edit. */
export class Copy {
  readonly doc: string
  log: Uint8Array[] = []
  cursor: string | null = null
  generation: string | null = null
  writable = true
  #clocks = new Map<number, number>()
  /** Updates that the clocks do not count yet. Reading a large one can wait until it has been shown. */
  #uncounted: Uint8Array[] = []
  /** The stored revision whose log is the start of this one. */
  #revision: string | null = null

  constructor(doc: string, stored: StoredCopy | null = null) {
    this.doc = doc
    if (!stored) return
    this.log = stored.log
    this.cursor = stored.head.cursor
    this.generation = stored.head.generation
    this.writable = stored.head.writable
    this.#clocks = Y.decodeStateVector(stored.head.vector)
    this.#revision = stored.head.revision
  }

  get vector(): Uint8Array {
    for (const update of this.#uncounted.splice(0)) {
      for (const [client, clock] of Y.parseUpdateMeta(update).to) {
        this.#clocks.set(client, Math.max(clock, this.#clocks.get(client) ?? 0))
      }
    }
    return Y.encodeStateVector(this.#clocks)
  }

  get revision(): string | null {
    return this.#revision
  }

  /** Moves to `cursor`, by the update that leads there. */
  advance(cursor: string, update: Uint8Array | null): void {
    this.cursor = cursor
    this.generation ??= newId()
    if (!update) return
    this.log.push(update)
    this.#uncounted.push(update)
  }

  /** The next write to the store. If it fails, the store's revision differs and the one after is whole. */
  nextWrite(): CopyWrite | null {
    const { doc, cursor, generation, writable, vector } = this
    if (cursor === null || generation === null) return null
    this.#compact()
    const previous = this.#revision
    const revision = newId()
    this.#revision = revision
    const size = { length: this.log.length, bytes: this.#bytes() }
    const head = { doc, cursor, generation, writable, vector, revision, ...size, used: Date.now() }
    return { head, log: [...this.log], extends: previous }
  }

  #bytes(): number {
    return this.log.reduce((sum, update) => sum + update.length, 0)
  }

  /** The tail may grow in step with the first update, which keeps the total cost linear. */
  #compact(): void {
    const first = this.log[0]?.length ?? 0
    const tail = this.#bytes() - first + this.log.length * UPDATE_OVERHEAD
    if (tail < Math.max(SMALLEST_TAIL_TO_COMPACT, first / 2)) return
    this.log = [Y.encodeStateAsUpdate(docFrom(this.log))]
    this.#revision = null
  }
}
