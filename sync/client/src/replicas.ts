import type { Applied } from './outbox.ts'
import { type Replica, type ReplicaParts, TabReplica } from './replica.ts'
import { Timer } from './timing.ts'

interface Opened {
  replica: TabReplica
  holders: number
  linger: Timer
}

/** The documents that a tab has open. A released one lingers, as a view often opens it again at once. */
export class Replicas {
  #parts: ReplicaParts
  #changed: () => void
  #opened = new Map<string, Opened>()

  constructor(parts: ReplicaParts, changed: () => void) {
    this.#parts = parts
    this.#changed = changed
    parts.outbox.listen((applied) => this.#follow(applied))
  }

  get(doc: string): TabReplica | undefined {
    return this.#opened.get(doc)?.replica
  }

  all(): TabReplica[] {
    return [...this.#opened.values()].map(({ replica }) => replica)
  }

  open(id: string): Replica {
    const opened = this.#opened.get(id) ?? this.#create(id)
    const { state, peers, announcer } = opened.replica
    opened.holders += 1
    opened.linger.clear()
    let held = true
    return {
      id,
      state,
      peers,
      announce: (presence) => {
        if (held) announcer.set(state.get().doc.clientID, presence)
      },
      release: () => {
        if (held && --opened.holders === 0) this.#letGo(id, opened)
        held = false
      },
    }
  }

  close(): void {
    for (const { replica, linger } of this.#opened.values()) {
      replica.announcer.withdraw()
      linger.clear()
    }
    this.#opened.clear()
  }

  #create(id: string): Opened {
    const opened = { replica: new TabReplica(id, this.#parts), holders: 0, linger: new Timer() }
    this.#opened.set(id, opened)
    this.#changed()
    return opened
  }

  #letGo(id: string, { replica, linger }: Opened): void {
    replica.announcer.withdraw()
    if (!this.#opened.has(id)) return
    linger.set(this.#parts.timing.linger, () => {
      this.#opened.delete(id)
      this.#changed()
    })
  }

  #follow({ added, restart }: Applied): void {
    for (const doc of restart) this.get(doc)?.restart()
    const updates = new Map<string, Uint8Array[]>()
    for (const entry of added) {
      if (entry.kind === 'command') for (const doc of entry.creates) this.get(doc)?.beingCreated()
      if (entry.kind !== 'edit') continue
      if (!updates.has(entry.doc)) updates.set(entry.doc, [])
      updates.get(entry.doc)?.push(entry.update)
    }
    for (const [doc, edits] of updates) this.get(doc)?.show(edits)
  }
}
