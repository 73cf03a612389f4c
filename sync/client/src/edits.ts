import * as Y from 'yjs'
import { type Context, MAX_WORK_BYTES } from './context.ts'
import type { Problem, Rejected, Resync, Saved } from './frames.generated.ts'
import { isPassing, tooLarge } from './refusals.ts'
import { Pauses } from './timing.ts'
import { docFrom, hasGaps, merge } from './updates.ts'
import type { EditEntry } from './work.ts'

/** How many frames of one document are out at once. What is typed beyond that goes out merged. */
const WINDOW = 16
const MERGED_BYTES = 2 ** 20

const UNPLACED: Problem = {
  code: 'conflict',
  message: 'This was typed into text that the server does not have. Copy what you need back in.',
  retry: false,
}

interface Flight {
  seq: number
  keys: string[]
  update: Uint8Array
  answersResync: boolean
}

/** Sends the outbox's edits, and acts on the server's answers (rules E1 to E5). */
export class Edits {
  #context: Context
  #flights = new Map<string, Flight[]>()
  #pauses: Pauses
  #seq = 0

  constructor(context: Context) {
    this.#context = context
    this.#pauses = new Pauses(context.timing, context.step)
  }

  /** Sends one frame, and says whether there was one to send. */
  send(doc: string, window = WINDOW): boolean {
    const flights = this.#flights.get(doc) ?? []
    if (this.#pauses.has(doc) || flights.length >= window) return false
    const flying = new Set(flights.flatMap((flight) => flight.keys))
    const batch: EditEntry[] = []
    let bytes = 0
    for (const edit of this.#sendable(doc)) {
      if (flying.has(edit.key)) continue
      bytes += edit.update.length
      if (batch.length && bytes > MERGED_BYTES) break
      batch.push(edit)
    }
    if (batch.length) this.#launch(doc, batch, merge(batch.map((edit) => edit.update)), false)
    return batch.length > 0
  }

  receive(frame: Saved | Resync | Rejected): void {
    const { doc, seq } = frame
    const flights = this.#flights.get(doc) ?? []
    const index = flights.findIndex((flight) => flight.seq === seq)
    if (index < 0) return
    if (frame.type === 'saved') {
      this.#saved(doc, flights.splice(0, index + 1))
      if (!flights.length) this.forget(doc)
      return
    }
    // Later frames build on this one, so their answers say nothing new.
    this.#flights.delete(doc)
    if (frame.type === 'rejected' && !isPassing(frame.problem)) this.#context.refuse(doc, frame.problem)
    else if (frame.type === 'resync' && !flights[index]?.answersResync) this.#resync(doc, frame.vector)
    else this.#pauses.start(doc)
  }

  forget(doc: string): void {
    this.#flights.delete(doc)
    this.#pauses.forget(doc)
  }

  disconnected(): void {
    this.#flights.clear()
    this.#pauses.clear()
  }

  /** A draft's deletion must not reach the server while the message that it became is only in memory. */
  #sendable(doc: string): EditEntry[] {
    const { outbox, journal } = this.#context
    const edits = outbox.editsOf(doc)
    const held = edits.findIndex(
      ({ companion }) => companion && outbox.entries.has(companion) && !journal.isStored(companion),
    )
    return held < 0 ? edits : edits.slice(0, held)
  }

  #launch(doc: string, edits: EditEntry[], update: Uint8Array, answersResync: boolean): void {
    if (update.length > MAX_WORK_BYTES) {
      this.#context.refuse(doc, tooLarge('edit'))
      return
    }
    const flight = { seq: ++this.#seq, keys: edits.map((edit) => edit.key), update, answersResync }
    this.#flights.set(doc, [...(this.#flights.get(doc) ?? []), flight])
    this.#context.send({ type: 'edit', doc, seq: flight.seq, update })
  }

  #saved(doc: string, flights: Flight[]): void {
    const { copies, journal } = this.#context
    // The edit's echo may never come, and the copy has to hold it from the moment that the outbox does not.
    copies.get(doc)?.log.push(...flights.map((flight) => flight.update))
    copies.changed(doc)
    journal.settle(flights.flatMap((flight) => flight.keys))
  }

  #resync(doc: string, vector: Uint8Array): void {
    const edits = this.#sendable(doc)
    const log = this.#context.copies.get(doc)?.log ?? []
    const state = docFrom([...log, ...edits.map((edit) => edit.update)])
    if (hasGaps(state)) this.#context.refuse(doc, UNPLACED)
    else this.#launch(doc, edits, Y.encodeStateAsUpdate(state, vector), true)
  }
}
