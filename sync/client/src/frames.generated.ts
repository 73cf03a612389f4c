// Generated from the Python types by `make types`. Do not edit.

export interface Person {
  id: string
  name: string
}

export interface Welcome {
  type: "welcome"
  person: Person
  time: number
}

export interface Synced {
  type: "synced"
  doc: string
  cursor: string
  writable: boolean
  update: Uint8Array | null
  vector: Uint8Array | null
  reset: boolean
}

export interface Update {
  type: "update"
  doc: string
  cursor: string
  update: Uint8Array
}

export interface Access {
  type: "access"
  doc: string
  writable: boolean
}

export interface Problem {
  code: "conflict" | "forbidden" | "invalid" | "not_found" | "signed_out" | "too_fast" | "too_large" | "unavailable"
  message: string
  retry: boolean
}

export interface Closed {
  type: "closed"
  doc: string
  problem: Problem
}

export interface Saved {
  type: "saved"
  doc: string
  seq: number
}

export interface Resync {
  type: "resync"
  doc: string
  seq: number
  vector: Uint8Array
}

export interface Rejected {
  type: "rejected"
  doc: string
  seq: number
  problem: Problem
}

export interface Done {
  type: "done"
  id: string
}

export interface Failed {
  type: "failed"
  id: string
  problem: Problem
}

export interface Peer {
  client: number
  person: Person
  clock: number
  state: string | null
}

export interface Peers {
  type: "peers"
  doc: string
  peers: Array<Peer>
}

export interface Pong {
  type: "pong"
  time: number
}

export type FromServer = Welcome | Synced | Update | Access | Closed | Saved | Resync | Rejected | Done | Failed | Peers | Pong

export interface Interest {
  doc: string
  cursor?: string | null
  vector?: Uint8Array | null
}

export interface Subscribe {
  type: "subscribe"
  docs: Array<Interest>
}

export interface Unsubscribe {
  type: "unsubscribe"
  docs: Array<string>
}

export interface Edit {
  type: "edit"
  doc: string
  seq: number
  update: Uint8Array
}

export interface Call {
  type: "call"
  id: string
  command: string
}

export interface Announce {
  type: "announce"
  doc: string
  client: number
  state: string | null
}

export interface Ping {
  type: "ping"
}

export type FromDevice = Subscribe | Unsubscribe | Edit | Call | Announce | Ping

export const PROTOCOL = 1
