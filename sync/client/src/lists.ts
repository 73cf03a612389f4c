import { Cell } from './live.ts'
import { type Applied, BACKLOG, type Outbox } from './outbox.ts'
import { Timer, type Timing } from './timing.ts'
import {
  type CommandEntry,
  inOrder,
  type Pending,
  type Progress,
  type Returned,
  type Upload,
} from './work.ts'

const NOT_BEGUN: Progress = { sent: 0, done: false, problem: null }

/** The outbox as the app draws it: commands and files on their way, and work that came back. */
export class Lists<C> {
  readonly pending = new Cell<readonly Pending<C>[]>([])
  readonly returned = new Cell<readonly Returned<C>[]>([])
  readonly uploads = new Cell<readonly Upload[]>([])
  #progress = new Map<string, Progress>()
  #outbox: Outbox
  #timing: Timing
  #listing = new Timer()
  #done = new Map<CommandEntry, ReturnType<typeof setTimeout>>()
  /** Rows keep their identity, so a view redraws only those that changed. */
  #rows = new WeakMap<CommandEntry, Pending<C>>()

  constructor(outbox: Outbox, timing: Timing) {
    this.#outbox = outbox
    this.#timing = timing
    outbox.listen((applied) => this.#follow(applied))
  }

  hear(progress: Map<string, Progress>): void {
    this.#progress = progress
    this.#listUploads()
  }

  close(): void {
    this.#listing.clear()
    for (const timer of this.#done.values()) clearTimeout(timer)
  }

  #follow({ added, removed, taken }: Applied): void {
    for (const entry of removed) {
      if (!taken || entry.kind !== 'command') continue
      const forget = () => {
        this.#done.delete(entry)
        this.#listPending(this.#done.size > BACKLOG)
      }
      this.#rows.delete(entry)
      this.#done.set(entry, setTimeout(forget, this.#timing.linger))
    }
    const kinds = new Set([...added, ...removed].map((entry) => entry.kind))
    if (kinds.has('returned'))
      this.returned.set(this.#outbox.returned.map((entry) => entry.returned as Returned<C>))
    if (kinds.has('command')) this.#listPending(taken && this.#outbox.hasBacklog)
    kinds.delete('edit')
    if (kinds.size) this.#listUploads()
  }

  #listUploads(): void {
    const { uploads, commands, returned } = this.#outbox
    if (!uploads.length && !this.uploads.get().length) return
    const carried = new Set([...commands, ...returned].flatMap((entry) => entry.uploads ?? []))
    this.uploads.set(
      uploads.map(({ key, id, name, blob, place }) => ({
        id,
        name,
        blob,
        place: carried.has(id) ? null : place,
        ...(this.#progress.get(key) ?? NOT_BEGUN),
      })),
    )
  }

  #listPending(canWait = false): void {
    if (canWait) {
      this.#listing.within(this.#timing.progress, () => this.#listPending())
      return
    }
    this.#listing.clear()
    const entries = [...this.#done.keys(), ...this.#outbox.commands].sort(inOrder)
    const byId = new Map(entries.map((entry) => [entry.id, this.#row(entry)]))
    this.pending.set([...byId.values()])
  }

  #row(entry: CommandEntry): Pending<C> {
    const { id, command, at } = entry
    const row = this.#rows.get(entry) ?? { id, command: command as C, at, done: this.#done.has(entry) }
    this.#rows.set(entry, row)
    return row
  }
}
