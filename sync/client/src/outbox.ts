import {
  type Change,
  type CommandEntry,
  type EditEntry,
  inOrder,
  type ReturnedEntry,
  type UploadEntry,
  type Work,
} from './work.ts'

const REMEMBERED_REMOVALS = 50_000
/** Beyond this many commands, drawing and storing the outcome of each would take longer than sending them. */
export const BACKLOG = 32

/** The part of a change that was news to this tab. */
export interface Applied {
  added: Work[]
  removed: Work[]
  taken: boolean
  restart: string[]
}

/** One tab's view of the work that all tabs share. Changes reach it through the journal. */
export class Outbox {
  commands: CommandEntry[] = []
  returned: ReturnedEntry[] = []
  uploads: UploadEntry[] = []
  readonly edits = new Map<string, EditEntry[]>()
  readonly entries = new Map<string, Work>()
  /** News of an entry can arrive after news of its removal. */
  #removed = new Set<string>()
  #order = 0
  #listeners = new Set<(applied: Applied) => void>()

  get hasBacklog(): boolean {
    return this.commands.length > BACKLOG
  }

  nextOrder(): number {
    return ++this.#order
  }

  wasRemoved(key: string): boolean {
    return this.#removed.has(key)
  }

  editsOf(doc: string): EditEntry[] {
    return this.edits.get(doc) ?? []
  }

  uploadsOf(ids: string[] = []): UploadEntry[] {
    return ids.length ? this.uploads.filter(({ id }) => ids.includes(id)) : []
  }

  /** The keys of a command, pending or returned, and of the files that leave the outbox with it. */
  keysOf(entry: CommandEntry | ReturnedEntry): string[] {
    return [entry, ...this.uploadsOf(entry.uploads)].map(({ key }) => key)
  }

  /** The documents that exist only once a waiting command is done. */
  unborn(): Set<string> {
    return new Set(this.commands.flatMap((entry) => entry.creates))
  }

  listen(listener: (applied: Applied) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  apply({ add = [], remove = [], taken = false, restart = [] }: Change): void {
    const removed = this.#remove(remove)
    const added = add.filter(({ key }) => !this.entries.has(key) && !this.#removed.has(key)).sort(inOrder)
    for (const entry of added) this.#add(entry)
    if (!added.length && !removed.length) return
    for (const listener of [...this.#listeners]) listener({ added, removed, taken, restart })
  }

  #add(entry: Work): void {
    this.entries.set(entry.key, entry)
    this.#order = Math.max(this.#order, entry.order)
    if (entry.kind === 'command') insert(this.commands, entry)
    else if (entry.kind === 'returned') insert(this.returned, entry)
    else if (entry.kind === 'upload') insert(this.uploads, entry)
    else this.edits.set(entry.doc, insert(this.editsOf(entry.doc), entry))
  }

  #remove(keys: string[]): Work[] {
    const removed = keys.flatMap((key) => this.entries.get(key) ?? [])
    for (const key of keys) {
      this.entries.delete(key)
      this.#removed.add(key)
    }
    if (this.#removed.size > 2 * REMEMBERED_REMOVALS) {
      this.#removed = new Set([...this.#removed].slice(-REMEMBERED_REMOVALS))
    }
    if (!removed.length) return removed
    const stays = (entry: Work) => this.entries.has(entry.key)
    this.commands = this.commands.filter(stays)
    this.returned = this.returned.filter(stays)
    this.uploads = this.uploads.filter(stays)
    for (const doc of new Set(removed.flatMap((entry) => (entry.kind === 'edit' ? entry.doc : [])))) {
      const left = this.editsOf(doc).filter(stays)
      if (left.length) this.edits.set(doc, left)
      else this.edits.delete(doc)
    }
    return removed
  }
}

function insert<T extends Work>(entries: T[], entry: T): T[] {
  entries.splice(entries.findLastIndex((other) => inOrder(other, entry) < 0) + 1, 0, entry)
  return entries
}
