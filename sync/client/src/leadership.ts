import { Engine, type EngineParts } from './engine.ts'
import { newId } from './ids.ts'
import type { Broadcast, FromEngine, ToEngine, Wants } from './messages.ts'
import type { Lock } from './platform.ts'
import { Timer } from './timing.ts'

interface Parts extends EngineParts {
  lock: Lock | null
  broadcast(message: Broadcast): void
  wants(): Wants
  hear(message: FromEngine): void
  /** What the last engine said no longer holds. */
  engineChanged(): void
}

/** Connects a tab to an engine: its own while it holds the lock, and otherwise the leading tab's. */
export class Leadership {
  engine: Engine | null = null
  #parts: Parts
  #tab = newId()
  /** The id of the engine that this tab listens to. */
  #following: string | null = null
  /** Whether this tab's engine works for the other tabs too. */
  #serving = false
  #release = () => {}
  #deadline = new Timer()
  #stopped = false

  constructor(parts: Parts) {
    this.#parts = parts
  }

  start(): void {
    if (this.#parts.lock) this.#request(false)
    else this.#lead(false)
    this.call({ awaited: true })
  }

  /** Tells the engine what this tab wants. A leader that does not answer is frozen, and loses the lock. */
  call({ awaited = false, wake = false } = {}): void {
    if (this.#stopped) return
    const { timing, wants } = this.#parts
    this.send({ type: 'want', tab: this.#tab, wake, ...wants() })
    if (this.engine) return
    this.#deadline.within(awaited ? timing.leaderAwaited : timing.leader, () => this.#request(true))
  }

  send(message: ToEngine): void {
    if (this.engine) this.engine.hear(message)
    else this.#parts.broadcast({ type: 'to_engine', message })
  }

  hear(broadcast: Broadcast & { type: 'to_engine' | 'from_engine' }): void {
    if (broadcast.type === 'to_engine') {
      if (this.#serving) this.engine?.hear(broadcast.message)
      return
    }
    const { engine, tabs, message } = broadcast
    if (this.engine || (tabs && !tabs.includes(this.#tab))) return
    if (message.type === 'link') {
      this.#deadline.clear()
      if (engine !== this.#following) this.#follow(engine)
    }
    if (engine === this.#following) this.#parts.hear(message)
  }

  async stop(): Promise<void> {
    this.#stopped = true
    this.#deadline.clear()
    const engine = this.engine
    this.engine = null
    if (engine) await engine.stop(true)
    else this.send({ type: 'leave', tab: this.#tab })
    this.#release()
  }

  #request(steal: boolean): void {
    if (this.#stopped || !this.#parts.lock) return
    this.#release()
    this.#release = this.#parts.lock({
      steal,
      granted: () => this.#lead(true),
      stolen: () => {
        void this.engine?.stop(false)
        this.engine = null
        this.#following = null
        this.#request(false)
        this.call()
      },
    })
  }

  #lead(serving: boolean): void {
    if (this.#stopped) return
    const id = newId()
    this.#deadline.clear()
    this.#serving = serving
    this.engine = new Engine(this.#parts, (message, tabs) => this.#post(id, message, tabs))
    this.#follow(id)
    void this.#parts.journal.review(true)
  }

  #follow(engine: string): void {
    this.#following = engine
    this.#parts.engineChanged()
    this.call()
  }

  #post(engine: string, message: FromEngine, tabs: string[] | null): void {
    if (message.type === 'link' && (message.link === 'signed_out' || message.link === 'outdated')) {
      // Another tab may be newer, or signed in again. Each finds out for itself.
      this.#serving = false
      this.#release()
    }
    if (this.#serving && (!tabs || tabs.some((tab) => tab !== this.#tab))) {
      this.#parts.broadcast({ type: 'from_engine', engine, tabs, message })
    }
    if (tabs && !tabs.includes(this.#tab)) return
    // The app's listeners run apart from the engine, which they can then neither break nor re-enter.
    queueMicrotask(() => engine === this.#following && !this.#stopped && this.#parts.hear(message))
  }
}
