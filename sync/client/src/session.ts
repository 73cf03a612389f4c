import { Calls, type Carrier } from './calls.ts'
import type { Context } from './context.ts'
import { Copies } from './copies.ts'
import { Edits } from './edits.ts'
import type { FromDevice, FromServer } from './frames.generated.ts'
import type { Journal } from './journal.ts'
import type { DocNews } from './messages.ts'
import type { Outbox } from './outbox.ts'
import { refusal } from './refusals.ts'
import type { Store } from './store.ts'
import { Subscriptions } from './subscriptions.ts'
import type { Timing } from './timing.ts'

interface Parts<U> {
  store: Store
  outbox: Outbox
  journal: Journal
  timing: Timing
  /** Whether edits go out ahead of their document's `synced`, which then does not void them. */
  pipelined: boolean
  now(): number
  send(frame: FromDevice): void
  step(): void
  publish(news: DocNews): void
  uploads(context: Context): U
}

/** The protocol's rules for one account, whatever carries the frames: the engine's socket, or one HTTP round trip. */
export class Session<U extends Carrier> {
  readonly copies: Copies
  readonly subscriptions: Subscriptions
  readonly edits: Edits
  readonly uploads: U
  readonly calls: Calls
  readonly stop: () => void
  #pipelined: boolean

  constructor(parts: Parts<U>) {
    const { store, outbox, journal, timing, send, step, publish } = parts
    const copies = new Copies({
      store,
      outbox,
      journal,
      timing,
      loaded: (doc) => {
        for (const news of this.subscriptions.describe(doc)) publish(news)
        step()
      },
    })
    const context: Context = {
      outbox,
      journal,
      copies,
      timing,
      step,
      send,
      now: parts.now,
      refuse: (work, problem) => {
        const cause = { problem, at: parts.now() }
        const change = refusal(outbox, work, cause, (doc) => copies.get(doc)?.log ?? [])
        if (change.add?.length) journal.commit(change)
      },
    }
    this.#pipelined = parts.pipelined
    this.copies = copies
    this.subscriptions = new Subscriptions(context, publish)
    this.edits = new Edits(context)
    this.uploads = parts.uploads(context)
    this.calls = new Calls(context, this.uploads)
    this.stop = outbox.listen(({ restart }) => {
      for (const doc of restart) {
        this.edits.forget(doc)
        this.subscriptions.restart(doc)
      }
      step()
    })
  }

  receive(frame: FromServer): void {
    switch (frame.type) {
      case 'update':
      case 'peers':
      case 'access':
        this.subscriptions.receive(frame)
        break
      case 'synced':
      case 'closed':
        if (frame.type === 'closed' || !this.#pipelined) this.edits.forget(frame.doc)
        this.subscriptions.receive(frame)
        break
      case 'saved':
      case 'resync':
      case 'rejected':
        this.edits.receive(frame)
        break
      case 'done':
      case 'failed':
        this.calls.receive(frame)
    }
  }

  /** What was sent and not answered is sent again. */
  disconnected(): void {
    this.subscriptions.disconnected()
    this.edits.disconnected()
    this.calls.disconnected()
  }
}
