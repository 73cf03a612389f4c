import { type Context, MAX_WORK_BYTES } from './context.ts'
import type { Done, Failed, Problem } from './frames.generated.ts'
import { awaitsEdits, buildsOn, isPassing, tooLarge } from './refusals.ts'
import { Pauses } from './timing.ts'
import type { Uploads } from './uploads.ts'
import type { CommandEntry } from './work.ts'

/** How many commands with a lane are out at once. Those without, such as Stop, wait for nothing. */
export const WINDOW = 16

/** What commands need to know of their files. */
export type Carrier = Pick<Uploads, 'isUnfinished' | 'refusalOf'>

/** Sends the outbox's commands, each when what it waits for is done. */
export class Calls {
  #context: Context
  #flying = new Map<string, CommandEntry>()
  #pauses: Pauses
  #uploads: Carrier

  constructor(context: Context, uploads: Carrier) {
    this.#uploads = uploads
    this.#context = context
    this.#pauses = new Pauses(context.timing, context.step)
  }

  get isDraining(): boolean {
    return this.#flying.size > 0 && this.#context.outbox.hasBacklog
  }

  /** Returns the commands that can never be sent. This needs no server. */
  screen(): void {
    const { outbox, refuse } = this.#context
    const refused = new Map(outbox.returned.map(({ returned }) => [returned.id, returned.problem]))
    for (const entry of outbox.commands) {
      const problem: Problem | undefined =
        entry.bytes > MAX_WORK_BYTES
          ? tooLarge('command')
          : (entry.afterCommands.map((id) => refused.get(id)).find(Boolean) ??
            outbox.uploadsOf(entry.uploads).map(this.#uploads.refusalOf).find(Boolean))
      if (problem && outbox.entries.has(entry.key)) refuse(entry, problem)
    }
  }

  send(): void {
    const { outbox } = this.#context
    const busyLanes = new Set([...this.#flying.values()].map((entry) => entry.lane))
    const uploading = new Set(outbox.uploads.filter(this.#uploads.isUnfinished).map(({ id }) => id))
    const aside = new Set<string>()
    for (const entry of outbox.commands) {
      const { id, lane } = entry
      // A command whose files are on their way steps out of its lane, and so do those that build on it.
      if (entry.uploads.some((id) => uploading.has(id)) || entry.afterCommands.some((id) => aside.has(id))) {
        aside.add(id)
        continue
      }
      const queued = lane !== undefined && (busyLanes.has(lane) || this.#flying.size >= WINDOW)
      busyLanes.add(lane)
      if (queued || this.#flying.has(id) || this.#pauses.has(id) || this.#waits(entry)) continue
      this.launch(entry)
    }
  }

  launch(entry: CommandEntry): void {
    const { id } = entry
    this.#flying.set(id, entry)
    this.#context.send({ type: 'call', id, command: JSON.stringify({ ...entry.command, id }) })
  }

  receive(frame: Done | Failed): void {
    const { outbox, journal, refuse } = this.#context
    const entry = this.#flying.get(frame.id)
    if (!entry) return
    this.#flying.delete(frame.id)
    if (frame.type === 'failed' && isPassing(frame.problem)) {
      this.#pauses.start(frame.id)
      return
    }
    this.#pauses.forget(frame.id)
    if (frame.type === 'done') journal.settle(outbox.keysOf(entry))
    else if (outbox.entries.has(entry.key)) refuse(entry, frame.problem)
  }

  disconnected(): void {
    this.#flying.clear()
    this.#pauses.clear()
  }

  #waits(entry: CommandEntry): boolean {
    const { outbox } = this.#context
    if (!entry.afterDocs.length && !entry.afterCommands.length) return false
    return (
      entry.afterDocs.some((doc) => awaitsEdits(outbox, entry, doc)) ||
      outbox.commands.some((other) => other.order < entry.order && buildsOn(entry, other))
    )
  }
}
