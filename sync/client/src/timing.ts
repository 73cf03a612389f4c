/** Every delay in the client, in milliseconds. */
export const TIMING = {
  /** The first and the longest pause before another try. */
  retryFirst: 250,
  retryLongest: 5_000,
  /** The longest pause for a while after a wake, when the network is about to return and the person is waiting. */
  retryAwake: 1_000,
  awake: 30_000,
  /** How often the clock is read, and the jump in it that shows a sleep. */
  pulse: 400,
  slept: 5_000,
  /** How long a new socket may take to be welcomed. */
  connect: 10_000,
  /** The silence that prompts a ping, and how long the answer may take. */
  quiet: 10_000,
  pong: 5_000,
  /** How long the answer may take when the person has just come back. */
  wake: 1_000,
  /** How long a document may take to arrive. It doubles whenever it runs out. */
  download: 30_000,
  /** How often a tab calls on the leader, and how long the answer may take: as a rule, and when it is awaited. */
  rollCall: 2_000,
  leader: 3_000,
  leaderAwaited: 700,
  /** When the leader forgets a silent tab. Browsers run a hidden tab's timers once a minute. */
  tabGone: 150_000,
  /** How long the store may take before the device goes on without it. */
  store: 3_000,
  storeRetry: 1_000,
  /** How long updates from the server gather before they are stored. */
  batch: 300,
  /** How often the progress of a backlog is shown and stored. */
  progress: 750,
  /** How often the outbox in memory is compared with the stored one. */
  review: 5_000,
  evict: 60_000,
  /** How long a done command and a released replica stay around. */
  linger: 3_000,
  announce: 50,
  renew: 15_000,
}

export type Timing = typeof TIMING

/** Jittered, so that devices do not all return to a restarted server at once. */
export function backoff(timing: Timing, attempt: number, longest = Infinity): number {
  return Math.min(timing.retryFirst * 2 ** attempt, timing.retryLongest, longest) * (0.5 + Math.random() / 2)
}

/** A page that stays in view gets no event when its computer wakes, but its clock jumps. */
export function afterSleep(timing: Timing, action: () => void): ReturnType<typeof setInterval> {
  let last = Date.now()
  return setInterval(() => {
    const gap = Date.now() - last
    last += gap
    if (gap > timing.slept) action()
  }, timing.pulse)
}

/** One pending call at most. */
export class Timer {
  #handle: ReturnType<typeof setTimeout> | null = null
  #due = 0

  get running(): boolean {
    return this.#handle !== null
  }

  set(delay: number, action: () => void): void {
    this.clear()
    this.#due = performance.now() + delay
    this.#handle = setTimeout(() => {
      this.#handle = null
      action()
    }, delay)
  }

  /** Like `set`, but never puts off a call that is due sooner. */
  within(delay: number, action: () => void): void {
    if (!this.running || performance.now() + delay < this.#due) this.set(delay, action)
  }

  clear(): void {
    if (this.#handle !== null) clearTimeout(this.#handle)
    this.#handle = null
  }
}

/** Runs `action` once after the current task's code, however often the result is called. */
export function coalesced(action: () => void): () => void {
  let queued = false
  return () => {
    if (queued) return
    queued = true
    queueMicrotask(() => {
      queued = false
      action()
    })
  }
}

/** Names that wait before their next try, longer each time. */
export class Pauses {
  #timing: Timing
  #resume: () => void
  #pauses = new Map<string, { attempts: number; timer: Timer }>()

  constructor(timing: Timing, resume: () => void) {
    this.#timing = timing
    this.#resume = resume
  }

  has(name: string): boolean {
    return this.#pauses.get(name)?.timer.running ?? false
  }

  start(name: string): void {
    const pause = this.#pauses.get(name) ?? { attempts: 0, timer: new Timer() }
    this.#pauses.set(name, pause)
    pause.timer.set(backoff(this.#timing, pause.attempts++), this.#resume)
  }

  forget(name: string): void {
    this.#pauses.get(name)?.timer.clear()
    this.#pauses.delete(name)
  }

  clear(): void {
    for (const name of this.#pauses.keys()) this.forget(name)
  }
}
