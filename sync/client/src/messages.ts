/** What tabs say to each other. The leading tab talks to its own engine in the same words. */

import type { Person, Problem } from './frames.generated.ts'
import type { Change, Progress } from './work.ts'

export type Link = 'connecting' | 'online' | 'offline' | 'signed_out' | 'outdated'

export interface LinkState {
  link: Link
  failures: number
  /** The server's clock minus the device's, in seconds, once it is known. */
  skew: number | null
}

export interface Presence {
  client: number
  person: Person
  state: Record<string, unknown>
}

export interface Standing {
  synced: boolean
  writable: boolean
  problem: Problem | null
}

export interface Wants {
  open: string[]
  /** The open documents whose content the tab has yet to get from this engine. */
  need: string[]
  keep: string[]
}

export type ToEngine =
  | ({ type: 'want'; tab: string; wake: boolean } & Wants)
  | { type: 'announce'; doc: string; client: number; state: string | null }
  | { type: 'leave'; tab: string }

export type DocNews =
  | { type: 'content'; doc: string; generation: string | null; log: Uint8Array[]; standing: Standing }
  | { type: 'update'; doc: string; update: Uint8Array }
  | { type: 'standing'; doc: string; standing: Standing }
  | { type: 'peers'; doc: string; peers: Presence[] }

export type FromEngine =
  DocNews | ({ type: 'link' } & LinkState) | { type: 'progress'; byKey: Map<string, Progress> }

export type Broadcast =
  | { type: 'to_engine'; message: ToEngine }
  | { type: 'from_engine'; engine: string; tabs: string[] | null; message: FromEngine }
  | { type: 'changes'; changes: Change[]; store: boolean }
  | { type: 'hello' }
  | { type: 'erased' }
