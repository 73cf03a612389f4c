import type { Address } from './connection.ts'
import type { Context } from './context.ts'
import type { Problem } from './frames.generated.ts'
import { isPassing } from './refusals.ts'
import type { Store } from './store.ts'
import { Pauses } from './timing.ts'
import type { Progress, UploadEntry } from './work.ts'

/** How many requests are out at once. */
const WINDOW = 2
/** What each of them gets of the slowest link that is waited for: 128 kbit/s. */
const BYTES_PER_MILLISECOND = 16 / WINDOW

const INTERRUPTED: Problem = { code: 'unavailable', message: 'The upload was interrupted.', retry: true }

/** What the server holds of an upload. */
interface Receipt {
  received: number
  chunk_size: number
}

interface Parts {
  address: Address
  store: Store
  fetch: typeof fetch
  report(): void
}

/** Sends the outbox's files over HTTP, a chunk at a time. The server says where each one goes on. */
export class Uploads {
  readonly progress = new Map<string, Progress>()
  #context: Context
  #parts: Parts
  #receipts = new Map<string, Receipt>()
  #flying = new Set<string>()
  #pauses: Pauses
  #stopped = new AbortController()

  constructor(context: Context, parts: Parts) {
    this.#context = context
    this.#parts = parts
    this.#pauses = new Pauses(context.timing, context.step)
  }

  isUnfinished = ({ key, blob }: UploadEntry): boolean => this.#receipts.get(key)?.received !== blob.size

  refusalOf = ({ key }: UploadEntry): Problem | undefined => {
    const problem = this.progress.get(key)?.problem
    return problem && !isPassing(problem) ? problem : undefined
  }

  send(): void {
    const { outbox } = this.#context
    for (const key of this.progress.keys()) if (!outbox.entries.has(key)) this.#forget(key)
    const returned = new Set(outbox.returned.flatMap((entry) => entry.uploads ?? []))
    const left = ({ key, blob }: UploadEntry) => blob.size - (this.#receipts.get(key)?.received ?? blob.size)
    const due = outbox.uploads
      .filter((entry) => this.isUnfinished(entry) && !this.refusalOf(entry) && !returned.has(entry.id))
      .filter(({ key }) => !this.#flying.has(key) && !this.#pauses.has(key))
      // The nearest to its end goes first, so that a small file never waits for a large one.
      .sort((a, b) => left(a) - left(b))
    for (const entry of due.slice(0, WINDOW - this.#flying.size)) void this.#advance(entry)
  }

  /** Tries at once what has failed. */
  retry(): void {
    this.#pauses.clear()
    for (const [key, progress] of this.progress) this.progress.set(key, { ...progress, problem: null })
  }

  /** The next server may hold less, as after a restored backup, so it is asked again. */
  disconnected(): void {
    this.#receipts.clear()
    this.#pauses.clear()
  }

  stop(): void {
    this.#stopped.abort()
  }

  #forget(key: string): void {
    this.progress.delete(key)
    this.#receipts.delete(key)
    this.#pauses.forget(key)
  }

  async #advance(entry: UploadEntry): Promise<void> {
    const { key, blob } = entry
    this.#flying.add(key)
    const answer = await this.#exchange(entry).catch(() => INTERRUPTED)
    this.#flying.delete(key)
    if (this.#stopped.signal.aborted) return
    if ('received' in answer) {
      this.#receipts.set(key, answer)
      this.#pauses.forget(key)
      this.progress.set(key, { sent: answer.received, done: answer.received === blob.size, problem: null })
    } else {
      this.#receipts.delete(key)
      this.#pauses.start(key)
      this.progress.set(key, { sent: this.progress.get(key)?.sent ?? 0, done: false, problem: answer })
    }
    this.#parts.report()
    this.#context.step()
  }

  async #exchange(entry: UploadEntry): Promise<Receipt | Problem> {
    const { key, id, name, blob } = entry
    const receipt = this.#receipts.get(key)
    if (!receipt) {
      const json = JSON.stringify({ id, size: blob.size })
      return this.#request('POST', '', new Blob([json], { type: 'application/json' }))
    }
    const chunk = await this.#read(entry, receipt).catch(() => null)
    if (chunk) return this.#request('PUT', `/${id}?offset=${receipt.received}`, new Blob([chunk]))
    return { code: 'invalid', message: `${name} can no longer be read. Choose it again.`, retry: false }
  }

  /** A file that was picked from the disk stops being readable when it changes there. The stored copy does not. */
  async #read({ key, blob }: UploadEntry, { received, chunk_size }: Receipt): Promise<ArrayBuffer> {
    const chunkOf = (source: Blob) => source.slice(received, received + chunk_size).arrayBuffer()
    try {
      return await chunkOf(blob)
    } catch (error) {
      const [stored] = (await this.#parts.store.work((other) => other !== key)).unknown
      if (stored?.kind !== 'upload') throw error
      return chunkOf(stored.blob)
    }
  }

  async #request(method: string, path: string, body: Blob): Promise<Receipt | Problem> {
    const { address, fetch } = this.#parts
    const patience = this.#context.timing.connect + Math.ceil(body.size / BYTES_PER_MILLISECOND)
    const response = await fetch(new URL(`api/uploads${path}`, address.url.replace(/^ws/, 'http')), {
      method,
      body,
      headers: address.token ? { Authorization: `Bearer ${address.token}` } : {},
      signal: AbortSignal.any([this.#stopped.signal, AbortSignal.timeout(patience)]),
    })
    const answer = await response.json().catch(() => null)
    if (response.ok ? answer?.chunk_size : answer?.code) return answer
    if (response.status !== 413) return INTERRUPTED
    const message = 'A proxy in front of the server refuses uploads. Have it accept requests of 5 MB.'
    return { code: 'too_large', message, retry: false }
  }
}
