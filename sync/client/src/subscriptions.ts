import type { Context } from './context.ts'
import type { Access, Closed, Interest, Peers, Problem, Synced, Update } from './frames.generated.ts'
import { newId } from './ids.ts'
import type { DocNews, Presence, Standing } from './messages.ts'
import { isPassing } from './refusals.ts'
import { Pauses } from './timing.ts'
import { surplus, textOf } from './updates.ts'

const DOCS_PER_FRAME = 1000

class Subscription {
  /** `stale`: asked for, but the answer no longer applies. `refused`: not asked for again without a reason. */
  phase: 'idle' | 'asked' | 'stale' | 'synced' | 'refused' = 'idle'
  problem: Problem | null = null
  peers = new Map<number, Presence>()

  get awaited(): boolean {
    return this.phase === 'asked' || this.phase === 'stale'
  }
}

/** Keeps the wanted documents' copies up with the server (rules R1 to R7), and passes the news on. */
export class Subscriptions {
  #context: Context
  #publish: (news: DocNews) => void
  #all = new Map<string, Subscription>()
  #pauses: Pauses

  constructor(context: Context, publish: (news: DocNews) => void) {
    this.#context = context
    this.#publish = publish
    this.#pauses = new Pauses(context.timing, context.step)
  }

  isSynced(doc: string): boolean {
    return this.#all.get(doc)?.phase === 'synced'
  }

  isIdle(doc: string): boolean {
    return this.#all.get(doc)?.phase === 'idle'
  }

  awaited(): string[] {
    return [...this.#all].flatMap(([doc, subscription]) => (subscription.awaited ? doc : []))
  }

  /** All that a tab needs to show `doc`, or nothing while its copy loads. */
  describe(doc: string): DocNews[] {
    const copy = this.#context.copies.get(doc)
    if (!copy) return []
    const { generation, log } = copy
    return [
      { type: 'content', doc, generation, log: [...log], standing: this.#standing(doc) },
      this.#peers(doc),
    ]
  }

  /** Subscribes and unsubscribes until the socket carries `wanted`. Only those of `now` are asked for yet. */
  align(wanted: ReadonlySet<string>, online: boolean, now: ReadonlySet<string>): void {
    const { outbox, copies, send } = this.#context
    const unwanted = [...this.#all.keys()].filter((doc) => !wanted.has(doc))
    for (const doc of unwanted) {
      this.#all.delete(doc)
      this.#pauses.forget(doc)
    }
    const unborn = outbox.unborn()
    const due: string[] = []
    for (const doc of wanted) {
      const subscription = this.#all.get(doc) ?? new Subscription()
      this.#all.set(doc, subscription)
      if (outbox.edits.has(doc)) this.reconsider(doc)
      if (unborn.has(doc)) this.#awaitBirth(doc, subscription)
      else if (copies.get(doc) && subscription.phase === 'idle' && !this.#pauses.has(doc)) due.push(doc)
    }
    if (!online) return
    for (const docs of inFrames(unwanted)) send({ type: 'unsubscribe', docs })
    this.ask(due.filter((doc) => now.has(doc)))
  }

  /** Subscribes to documents whose copies are loaded. */
  ask(due: string[]): void {
    const { copies, send } = this.#context
    const interests = due.map((doc): Interest => {
      const copy = copies.get(doc)
      return copy?.cursor ? { doc, cursor: copy.cursor, vector: copy.vector } : { doc }
    })
    for (const docs of inFrames(interests)) {
      send({ type: 'subscribe', docs })
      for (const { doc } of docs) {
        if (!this.#all.has(doc)) this.#all.set(doc, new Subscription())
        this.#enter(doc, 'asked')
      }
    }
  }

  /** Something happened that may have made a refused document readable. */
  reconsider(doc: string): void {
    if (this.#all.get(doc)?.phase === 'refused') this.#enter(doc, 'idle')
  }

  /** Forgets the copy, and fetches the document afresh. */
  restart(doc: string): void {
    this.#context.copies.drop(doc)
    const subscription = this.#all.get(doc)
    if (subscription?.awaited) this.#enter(doc, 'stale')
    else if (subscription?.phase === 'synced') this.#leave(doc, subscription, 'idle')
  }

  receive(frame: Synced | Update | Access | Closed | Peers): void {
    const { doc } = frame
    const { copies } = this.#context
    const subscription = this.#all.get(doc)
    const copy = copies.get(doc)
    if (!subscription || !copy) return
    if (frame.type === 'synced' || frame.type === 'closed') {
      if (subscription.phase === 'stale') subscription.phase = 'idle'
      else if (frame.type === 'closed') this.#closed(frame, subscription)
      else if (subscription.phase === 'asked') this.#synced(frame, subscription)
    } else if (subscription.phase !== 'synced') {
      // The `synced` that is on its way covers this.
    } else if (frame.type === 'update') {
      copy.advance(frame.cursor, frame.update)
      copies.changed(doc)
      this.#publish({ type: 'update', doc, update: frame.update })
    } else if (frame.type === 'access') {
      copy.writable = frame.writable
      copies.changed(doc)
      this.#publishStanding(doc)
    } else {
      for (const { client, person, state } of frame.peers) {
        const parsed = state === null ? null : JSON.parse(state)
        if (parsed) subscription.peers.set(client, { client, person, state: parsed })
        else subscription.peers.delete(client)
      }
      this.#publish(this.#peers(doc))
    }
  }

  disconnected(): void {
    this.#pauses.clear()
    for (const [doc, subscription] of this.#all) this.#leave(doc, subscription, 'idle')
  }

  #synced({ doc, cursor, update, vector, reset, writable }: Synced, subscription: Subscription): void {
    const { copies, journal, outbox } = this.#context
    const copy = (!reset && copies.get(doc)) || copies.drop(doc)
    const blank = copy.cursor === null
    if (update || copy.cursor !== cursor || copy.writable !== writable) copies.changed(doc)
    copy.advance(cursor, update)
    copy.writable = writable
    subscription.phase = 'synced'
    subscription.problem = null
    this.#pauses.forget(doc)

    const lacking = !blank && update && vector && surplus(copy.log, vector, update)
    if (lacking) {
      journal.commit({
        add: [{ kind: 'edit', key: newId(), order: outbox.nextOrder(), doc, update: lacking }],
      })
    }
    if (blank) {
      for (const news of this.describe(doc)) this.#publish(news)
    } else {
      if (update) this.#publish({ type: 'update', doc, update })
      this.#publishStanding(doc)
    }
  }

  #closed({ doc, problem }: Closed, subscription: Subscription): void {
    const { copies, refuse } = this.#context
    if (isPassing(problem)) {
      subscription.problem = { ...problem, retry: true }
      this.#pauses.start(doc)
      this.#leave(doc, subscription, 'idle')
    } else {
      subscription.problem = problem
      subscription.phase = 'refused'
      if (problem.code === 'conflict') this.#giveBack(doc, problem)
      refuse(doc, problem)
      copies.drop(doc)
      this.#leave(doc, subscription, 'refused')
    }
  }

  /** A restore took the document back, so the copy may be the last one (rule R8). Edits return it by themselves. */
  #giveBack(doc: string, problem: Problem): void {
    const { copies, journal, outbox, now } = this.#context
    const copy = copies.get(doc)
    const text = copy && !outbox.edits.has(doc) ? textOf(copy.log) : ''
    if (!copy || !text) return
    const id = copy.generation ?? newId()
    const returned = { id, doc, text, problem, at: now() }
    journal.commit({
      add: [{ kind: 'returned', key: `returned:${id}`, order: outbox.nextOrder(), returned }],
    })
  }

  /** That a document is missing says nothing while the command that creates it is on its way. */
  #awaitBirth(doc: string, subscription: Subscription): void {
    if (subscription.phase === 'asked') subscription.phase = 'stale'
    this.reconsider(doc)
    if (!subscription.problem) return
    subscription.problem = null
    this.#publishStanding(doc)
  }

  #enter(doc: string, phase: Subscription['phase']): void {
    const subscription = this.#all.get(doc)
    if (subscription) subscription.phase = phase
  }

  #leave(doc: string, subscription: Subscription, phase: 'idle' | 'refused'): void {
    subscription.phase = phase
    this.#publishStanding(doc)
    if (!subscription.peers.size) return
    subscription.peers.clear()
    this.#publish(this.#peers(doc))
  }

  #standing(doc: string): Standing {
    const problem = this.#all.get(doc)?.problem ?? null
    const writable = (this.#context.copies.get(doc)?.writable ?? true) && (problem?.retry ?? true)
    return { synced: this.isSynced(doc), writable, problem }
  }

  #publishStanding(doc: string): void {
    this.#publish({ type: 'standing', doc, standing: this.#standing(doc) })
  }

  #peers(doc: string): DocNews {
    return { type: 'peers', doc, peers: [...(this.#all.get(doc)?.peers.values() ?? [])] }
  }
}

function* inFrames<T>(items: T[]): Generator<T[]> {
  for (let start = 0; start < items.length; start += DOCS_PER_FRAME) {
    yield items.slice(start, start + DOCS_PER_FRAME)
  }
}
