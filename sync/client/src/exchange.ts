/** Sync without a socket, for a device that is woken for a few seconds (rules X1 to X4). */

import { decode, encode } from '@msgpack/msgpack'
import type * as Y from 'yjs'
import type { Address } from './connection.ts'
import { MAX_WORK_BYTES } from './context.ts'
import { type FromDevice, type FromServer, PROTOCOL } from './frames.generated.ts'
import { itinerary, type Step } from './itinerary.ts'
import { Journal } from './journal.ts'
import { Outbox } from './outbox.ts'
import { Session } from './session.ts'
import type { Store } from './store.ts'
import { TIMING } from './timing.ts'
import { docFrom } from './updates.ts'

/** One is the rule. More follow a refusal, a limit, or news that names documents which the device lacks. */
const MAX_TRIPS = 6
const MAX_STEPS = 4000
const MAX_DOCUMENTS = 4000
const EDITED_PER_STEP = 32

export interface ExchangeOptions extends Address {
  store: Store
  post(url: string, token: string, body: Uint8Array): Promise<{ status: number; body: Uint8Array }>
  /** The documents to bring up to date. It is asked again as those that it reads arrive. */
  wanted(read: (doc: string) => Y.Doc): string[]
}

export interface Exchanged {
  end: 'done' | 'offline' | 'signed_out' | 'outdated'
  trips: number
  /** Commands and edits that are still in the outbox. */
  left: number
}

class Exchange {
  #options: ExchangeOptions
  #outbox = new Outbox()
  #journal: Journal
  #session
  #sent: FromDevice[] = []
  /** The documents that the server has answered for. */
  #fresh = new Set<string>()
  #skew = 0

  constructor(options: ExchangeOptions) {
    const parts = { store: options.store, outbox: this.#outbox, timing: TIMING }
    this.#options = options
    this.#journal = new Journal({ ...parts, tell: () => {} })
    this.#session = new Session({
      ...parts,
      journal: this.#journal,
      pipelined: true,
      now: () => Date.now() / 1000 + this.#skew,
      send: (frame) => this.#sent.push(frame),
      step: () => {},
      publish: () => {},
      uploads: () => ({ isUnfinished: () => true, refusalOf: () => undefined }),
    })
  }

  async run(): Promise<Exchanged> {
    const outbox = this.#outbox
    const work = () => [...outbox.entries.keys()].join()
    let end: Exchanged['end'] = 'done'
    let trips = 0
    let stuck = false
    await this.#journal.review(false)
    while (end === 'done' && trips < MAX_TRIPS) {
      const wanted = await this.#wanted()
      this.#session.calls.screen()
      const before = work()
      const steps = await this.#plan(wanted, stuck)
      if (!steps.length) break
      trips += 1
      end = await this.#trip(steps)
      this.#session.disconnected()
      await this.#journal.flush()
      await this.#session.copies.flush()
      // Work that the server cannot take now must not keep the device from reading.
      stuck ||= work() === before
    }
    this.#session.stop()
    await Promise.all([this.#journal.close(), this.#session.copies.stop(true)])
    return { end, trips, left: outbox.commands.length + [...outbox.edits.values()].flat().length }
  }

  /** The choice depends on what the device holds, so it is made until it names nothing more. */
  async #wanted(): Promise<Set<string>> {
    const { copies } = this.#session
    const wanted = new Set(this.#outbox.edits.keys())
    const built = new Map<string, Y.Doc>()
    const read = (doc: string) => {
      wanted.add(doc)
      const copy = copies.get(doc)
      const state = built.get(doc) ?? docFrom(copy?.log ?? [])
      if (copy) built.set(doc, state)
      return state
    }
    for (;;) {
      for (const doc of this.#options.wanted(read)) wanted.add(doc)
      const isHeld = [...wanted].every((doc) => copies.get(doc))
      await copies.hold(wanted, wanted)
      if (isHeld) return wanted
    }
  }

  async #plan(wanted: Set<string>, stuck: boolean): Promise<FromDevice[][]> {
    const { copies, subscriptions } = this.#session
    const { steps, born } = stuck ? { steps: [], born: new Set<string>() } : itinerary(this.#outbox)
    const all = new Set([...wanted, ...born])
    await copies.hold(all, all)
    const frames = steps.flatMap((step) => this.#framesOf(step))
    const unborn = this.#outbox.unborn()
    const edited = new Set(steps.flatMap((step) => step.edited))
    const isDue = (doc: string) => steps.length > 0 || !this.#fresh.has(doc)
    const exists = (doc: string) => !unborn.has(doc) || born.has(doc)
    // Reading comes last, so that it brings what the work has changed.
    const docs = [...all].filter((doc) => isDue(doc) && exists(doc) && !edited.has(doc))
    frames.push(this.#gather(() => subscriptions.ask(docs.slice(0, MAX_DOCUMENTS))))
    return withinLimits(frames.filter((step) => step.length))
  }

  #framesOf({ commands, edited }: Step): FromDevice[][] {
    const { calls, edits, subscriptions } = this.#session
    const steps: FromDevice[][] = []
    for (let start = 0; start < edited.length; start += EDITED_PER_STEP) {
      const docs = edited.slice(start, start + EDITED_PER_STEP)
      const sendAll = () => {
        subscriptions.ask(docs)
        for (const doc of docs) while (edits.send(doc, Infinity));
      }
      steps.push(this.#gather(sendAll))
    }
    const launchAll = () => {
      for (const entry of commands) if (this.#outbox.entries.has(entry.key)) calls.launch(entry)
    }
    return [...steps, this.#gather(launchAll)]
  }

  #gather(send: () => void): FromDevice[] {
    this.#sent = []
    send()
    return this.#sent.splice(0)
  }

  async #trip(steps: FromDevice[][]): Promise<Exchanged['end']> {
    const { url, person, token = '', post } = this.#options
    const address = url.replace(/^ws/, 'http').replace(/sync$/, `api/sync?protocol=${PROTOCOL}`)
    const answer = await post(address, token, encode({ person, steps })).catch(() => null)
    if (answer?.status === 401) return 'signed_out'
    if (answer?.status === 426) return 'outdated'
    const frames = answer?.status === 200 ? framesIn(answer.body) : null
    if (!frames) return 'offline'
    for (const frame of frames) {
      if (frame.type === 'welcome') this.#skew = frame.time - Date.now() / 1000
      if (frame.type === 'synced' || frame.type === 'closed') this.#fresh.add(frame.doc)
      if (frame.type === 'rejected') this.#fresh.delete(frame.doc)
      this.#session.receive(frame)
    }
    return 'done'
  }
}

/** A network's sign-in page can answer in the server's place. */
function framesIn(body: Uint8Array): FromServer[] | null {
  try {
    return (decode(body) as { frames?: FromServer[] }).frames ?? null
  } catch {
    return null
  }
}

/** Any beginning of the frames is safe to send, since nothing depends on what follows it. */
function withinLimits(steps: FromDevice[][]): FromDevice[][] {
  const kept: FromDevice[][] = []
  let bytes = 0
  for (const step of steps.slice(0, MAX_STEPS)) {
    const frames: FromDevice[] = []
    kept.push(frames)
    for (const frame of step) {
      bytes += encode(frame).length
      // The room beyond the largest work is for the frames that lead up to it.
      if (bytes > MAX_WORK_BYTES + 2 ** 20) return kept
      frames.push(frame)
    }
  }
  return kept
}

/** Sends the stored outbox, and stores what changed. A `Device` may use the same store meanwhile. */
export function exchange(options: ExchangeOptions): Promise<Exchanged> {
  return new Exchange(options).run()
}
