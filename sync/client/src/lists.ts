import { Cell } from './live.ts'
import type { Applied, Outbox } from './outbox.ts'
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
  #linger: number
  #done = new Map<CommandEntry, ReturnType<typeof setTimeout>>()
  /** Rows keep their identity, so a view redraws only those that changed. */
  #rows = new WeakMap<CommandEntry, Pending<C>>()

  constructor(outbox: Outbox, linger: number) {
    this.#outbox = outbox
    this.#linger = linger
    outbox.listen((applied) => this.#follow(applied))
  }

  hear(progress: Map<string, Progress>): void {
    this.#progress = progress
    this.#listUploads()
  }

  close(): void {
    for (const timer of this.#done.values()) clearTimeout(timer)
  }

  #follow({ added, removed, taken }: Applied): void {
    for (const entry of removed) {
      if (!taken || entry.kind !== 'command') continue
      const forget = () => {
        this.#done.delete(entry)
        this.#listPending()
      }
      this.#rows.delete(entry)
      this.#done.set(entry, setTimeout(forget, this.#linger))
    }
    const kinds = new Set([...added, ...removed].map((entry) => entry.kind))
    if (kinds.has('returned'))
      this.returned.set(this.#outbox.returned.map((entry) => entry.returned as Returned<C>))
    if (kinds.has('command')) this.#listPending()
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

  #listPending(): void {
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
