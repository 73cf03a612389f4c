/** What the outbox holds: work that the server has not taken yet, and work that it refused. */

import type { Problem } from './frames.generated.ts'

export interface Pending<C> {
  id: string
  command: C
  at: number
  done: boolean
}

export type Returned<C> = { id: string; problem: Problem; at: number } & (
  | { command: C }
  | { doc: string; text: string; maps?: Record<string, Record<string, string>> }
)

export interface Progress {
  /** The bytes that the server is known to hold. */
  sent: number
  done: boolean
  /** Why the last try failed. With `retry`, the next follows by itself. */
  problem: Problem | null
}

export interface Upload extends Progress {
  id: string
  name: string
  blob: Blob
  /** The app's name for where the file waits. It is null while a command, pending or returned, carries it. */
  place: string | null
}

interface Entry {
  /** Unique, and never used again, even when a command is sent again under its id. */
  key: string
  /** A logical clock: above that of every entry which the tab knew of. */
  order: number
}

export interface CommandEntry extends Entry {
  kind: 'command'
  id: string
  command: object
  bytes: number
  at: number
  lane?: string
  replaces?: string
  creates: string[]
  afterDocs: string[]
  afterCommands: string[]
  uploads: string[]
}

export interface UploadEntry extends Entry {
  kind: 'upload'
  id: string
  name: string
  blob: Blob
  place: string | null
}

export interface EditEntry extends Entry {
  kind: 'edit'
  doc: string
  update: Uint8Array
  /** The key of the command that this edit was made with. */
  companion?: string
}

export interface ReturnedEntry extends Entry {
  kind: 'returned'
  returned: Returned<object>
  uploads?: string[]
}

export type Work = CommandEntry | EditEntry | UploadEntry | ReturnedEntry

/** Takes effect as a whole, in memory, in the store and in other tabs. Applying it again does nothing. */
export interface Change {
  add?: Work[]
  remove?: string[]
  /** Whether the server took what is removed. */
  taken?: boolean
  /** Documents whose edits were refused, and whose replicas therefore start again. */
  restart?: string[]
}

export function inOrder(a: Entry, b: Entry): number {
  return a.order - b.order || (a.key < b.key ? -1 : 1)
}
