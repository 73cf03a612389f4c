import * as Y from 'yjs'
import { Announcer } from './announcer.ts'
import type { Problem } from './frames.generated.ts'
import { Cell, type Live } from './live.ts'
import type { DocNews, Presence, Standing, ToEngine } from './messages.ts'
import type { Outbox } from './outbox.ts'
import type { Timing } from './timing.ts'
import { applyAll } from './updates.ts'

export interface ReplicaState {
  /** Any local change to it is stored and sent. It is replaced on a reset and after a rejected edit. */
  doc: Y.Doc
  /** Content came from the store or the server, or the document is being created here. */
  ready: boolean
  /** The store has been looked at. */
  checked: boolean
  synced: boolean
  /** True until the server says otherwise. */
  writable: boolean
  problem: Problem | null
}

export interface Replica {
  id: string
  state: Live<ReplicaState>
  /** Everyone else who is present. */
  peers: Live<readonly Presence[]>
  /** Sets this replica's presence, under `doc.clientID`. */
  announce(state: Record<string, unknown> | null): void
  release(): void
}

export interface ReplicaParts {
  outbox: Outbox
  timing: Timing
  edited(doc: string, update: Uint8Array): void
  send(message: ToEngine): void
}

/** The origin of every change that was not made in this replica. */
const ELSEWHERE = Symbol('elsewhere')

/** One tab's Yjs document: the engine's copy with the outbox's edits on top. */
export class TabReplica {
  readonly id: string
  readonly state: Cell<ReplicaState>
  readonly peers = new Cell<readonly Presence[]>([])
  readonly announcer: Announcer
  /** Whether the current engine has sent the content that its updates build on. */
  fed = false
  #parts: ReplicaParts
  #generation: string | null = null
  #ownUpdate: Uint8Array | null = null

  constructor(id: string, parts: ReplicaParts) {
    this.id = id
    this.#parts = parts
    this.announcer = new Announcer(id, parts.timing, parts.send)
    const ready = parts.outbox.unborn().has(id)
    const standing = { synced: false, writable: true, problem: null }
    this.state = new Cell<ReplicaState>({ doc: this.#build([]), ready, checked: false, ...standing })
  }

  hear(news: DocNews): void {
    const { doc } = this.state.get()
    if (news.type === 'content') {
      this.fed = true
      const foreign =
        this.#generation !== null && news.generation !== null && news.generation !== this.#generation
      this.#generation = news.generation ?? this.#generation
      const next = foreign ? this.#build(news.log) : applyAll(doc, news.log, ELSEWHERE)
      const ready = this.state.get().ready || this.#generation !== null
      this.#stand(news.standing, { doc: next, ready, checked: true })
    } else if (!this.fed) {
      // The content that is on its way covers this.
    } else if (news.type === 'update') {
      Y.applyUpdate(doc, news.update, ELSEWHERE)
    } else if (news.type === 'standing') {
      this.#stand(news.standing, {})
    } else {
      const others = news.peers.filter((peer) => peer.client !== doc.clientID)
      if (others.length || this.peers.get().length) this.peers.set(others)
    }
  }

  /** Shows edits that have joined the outbox, in this tab or another. */
  show(updates: Uint8Array[]): void {
    const others = updates.filter((update) => update !== this.#ownUpdate)
    if (others.length) applyAll(this.state.get().doc, others, ELSEWHERE)
  }

  beingCreated(): void {
    if (!this.state.get().synced) this.state.patch({ ready: true, writable: true, problem: null })
  }

  restart(): void {
    this.state.patch({ ...this.#blank(), synced: false })
  }

  engineChanged(): void {
    this.fed = false
    this.state.patch({ synced: false })
    if (this.peers.get().length) this.peers.set([])
  }

  #stand(standing: Standing, fields: Partial<ReplicaState>): void {
    const before = this.state.get()
    const gone = standing.problem?.retry === false
    // The engine hears of a follower's command only once it is stored.
    if (gone && this.#parts.outbox.unborn().has(this.id)) this.state.patch(fields)
    else this.state.patch({ ...fields, ...standing, ...(gone && before.ready ? this.#blank() : {}) })
    if (standing.synced && !before.synced) this.announcer.renew()
  }

  #blank(): Partial<ReplicaState> {
    this.#generation = null
    return { doc: this.#build([]), ready: false }
  }

  /** A new document writes under a new client id (rule E6). */
  #build(log: Uint8Array[]): Y.Doc {
    this.announcer.withdraw()
    const edits = this.#parts.outbox.editsOf(this.id).map((edit) => edit.update)
    const doc = applyAll(new Y.Doc(), [...log, ...edits], ELSEWHERE)
    // This outlives the document's replacement, so that a keystroke which still lands in it is kept.
    doc.on('update', (update: Uint8Array, origin: unknown) => {
      if (origin === ELSEWHERE) return
      if (doc === this.state.get().doc) this.#ownUpdate = update
      this.#parts.edited(this.id, update)
    })
    return doc
  }
}
