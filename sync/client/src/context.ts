import type { Copies } from './copies.ts'
import type { FromDevice, Problem } from './frames.generated.ts'
import type { Journal } from './journal.ts'
import type { Outbox } from './outbox.ts'
import type { Timing } from './timing.ts'
import type { CommandEntry } from './work.ts'

/** The most that one edit or command may take, which leaves it room in a frame. */
export const MAX_WORK_BYTES = 8 * 2 ** 20

/** What a session gives its three parts: subscriptions, edits and calls. */
export interface Context {
  outbox: Outbox
  journal: Journal
  copies: Copies
  timing: Timing
  now(): number
  send(frame: FromDevice): void
  /** Returns a command, or a document's edits, to the author. */
  refuse(work: CommandEntry | string, problem: Problem): void
  /** Has the engine look again at what can be sent. */
  step(): void
}
