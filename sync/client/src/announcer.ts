import type { ToEngine } from './messages.ts'
import { Timer, type Timing } from './timing.ts'

const MAX_STATE_CHARACTERS = 1500

/** Keeps one replica's presence on the server: sent at a bounded rate, and renewed (rules P1 and P3). */
export class Announcer {
  #doc: string
  #timing: Timing
  #send: (message: ToEngine) => void
  #client = 0
  #state: string | null = null
  #due = false
  #pause = new Timer()
  #renewal = new Timer()

  constructor(doc: string, timing: Timing, send: (message: ToEngine) => void) {
    this.#doc = doc
    this.#timing = timing
    this.#send = send
  }

  set(client: number, state: Record<string, unknown> | null): void {
    const json = state && JSON.stringify(state)
    if (json && json.length > MAX_STATE_CHARACTERS) {
      throw new RangeError(`A presence state takes up to ${MAX_STATE_CHARACTERS} characters of JSON.`)
    }
    if (client !== this.#client) this.withdraw()
    if (json === this.#state) return
    this.#client = client
    this.#state = json
    this.#due = true
    if (!this.#pause.running) this.#flush()
  }

  renew(): void {
    if (this.#state === null) return
    this.#due = true
    this.#flush()
  }

  withdraw(): void {
    this.#due ||= this.#state !== null
    this.#state = null
    this.#flush()
    this.#pause.clear()
  }

  #flush(): void {
    if (!this.#due) return
    this.#due = false
    this.#send({ type: 'announce', doc: this.#doc, client: this.#client, state: this.#state })
    this.#pause.set(this.#timing.announce, () => this.#flush())
    if (this.#state === null) this.#renewal.clear()
    else this.#renewal.set(this.#timing.renew, () => this.renew())
  }
}
