/** Makes recordings and sees each one into its draft. A lock for each lets one tab at a time work on it. */

import { type Live, newId, type Problem } from '@plait/sync'
import type { Account } from '../sync/account'
import { ApiError } from '../sync/api'
import { toast } from '../ui/toast'
import { addToDraft, canTranscribe, discardUpload, transcribe } from './delivery'
import { storeName, unsentRecordings } from './kept'
import { closeMicrophone, type Obstacle, openMicrophone, recorderFor } from './microphone'
import { type Place, type Recording, RecordingStore } from './store'
import { useStrings } from './strings'

export const MAX_MINUTES = 15
const FIRST_PAUSE_MS = 1000
const LONGEST_PAUSE_MS = 30_000

export type Hindrance = Obstacle | 'no_engine' | 'no_storage'

export interface Taking {
  id: string
  began: number
  stream: MediaStream
  stop(): void
}

interface State {
  recordings: Recording[]
  /** The one that this tab is making. */
  taking?: Taking
}

type Device = Account['device']

class Dictaphone implements Live<State> {
  /** Hears of words just before they enter a draft, from whichever tab. */
  onWords?: (recording: Recording) => void
  #state: State = { recordings: [] }
  #listeners = new Set<() => void>()
  #store: RecordingStore
  #tabs: BroadcastChannel
  #working = new Map<string, AbortController>()
  /** Whole recordings, of which the store had no room for the end. */
  #inMemory = new Map<string, Blob>()

  constructor(
    private readonly device: Device,
    private readonly person: string,
  ) {
    this.#store = new RecordingStore(person)
    this.#tabs = new BroadcastChannel(storeName(person))
    this.#tabs.onmessage = ({ data }) => (data ? this.onWords?.(data) : this.#look())
    if (unsentRecordings.get()[person] !== undefined) void this.#look()
  }

  get = () => this.#state

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  /** `wanted` is asked once the microphone is open, since the person may have left while the browser asked. */
  async start(place: Place, wanted: () => boolean): Promise<Hindrance | undefined> {
    if (!(await canTranscribe())) return 'no_engine'
    const stream = await openMicrophone()
    if (typeof stream === 'string') return stream
    if (!wanted() || this.#state.taking) return void closeMicrophone(stream)
    const id = newId()
    return new Promise((started) => {
      void navigator.locks
        .request(id, () => this.#record(id, place, stream, () => started(undefined)))
        .catch(() => started('no_storage'))
        .finally(() => {
          closeMicrophone(stream)
          this.#show({ taking: undefined })
          void this.#changed()
        })
    })
  }

  async discard(id: string) {
    await this.#store.remove(id)
    if (this.#state.taking?.id === id) this.#state.taking.stop()
    else discardUpload(id).catch(() => {})
    await this.#changed()
  }

  /** With a place, for words whose own is gone. */
  async retry(id: string, place?: Place) {
    await this.#store.change(id, { problem: undefined, ...place })
    await this.#changed()
  }

  sound = async (recording: Recording) => this.#inMemory.get(recording.id) ?? this.#store.sound(recording)

  async #record(id: string, place: Place, stream: MediaStream, onStart: () => void) {
    const { type, stop, run } = recorderFor(stream)
    const began = Date.now()
    const chunks: Blob[] = []
    let storing: Promise<unknown> = Promise.resolve()
    unsentRecordings.set({ ...unsentRecordings.get(), [this.person]: true })
    await this.#store.add({ id, ...place, began, seconds: 0, type, ended: false })
    const running = run((chunk) => {
      const number = chunks.push(chunk) - 1
      const seconds = (Date.now() - began) / 1000
      storing = storing.then(async () => {
        if (!(await this.#store.change(id, { seconds }, { number, bytes: await chunk.arrayBuffer() }))) stop()
      })
      storing.catch(() => stop() !== false && toast(useStrings.get().outOfSpace))
      if (seconds >= MAX_MINUTES * 60 && stop() !== false) toast(useStrings.get().atLimit(MAX_MINUTES))
    })
    this.#show({ taking: { id, began, stream, stop } })
    void this.#changed()
    onStart()
    // A phone that locks its screen stops recording.
    const awake = navigator.wakeLock?.request().catch(() => undefined)
    await running
    void awake?.then((lock) => lock?.release())
    await storing.catch(() => this.#inMemory.set(id, new Blob(chunks, { type })))
    // Holding on to the lock keeps another tab from sending the part that was stored.
    if (this.#inMemory.has(id)) {
      closeMicrophone(stream)
      this.#show({ taking: undefined })
      await this.#deliver(id, new AbortController().signal)
    }
  }

  #show(fields: Partial<State>) {
    this.#state = { ...this.#state, ...fields }
    for (const listener of this.#listeners) listener()
  }

  #changed() {
    this.#tabs.postMessage(null)
    return this.#look()
  }

  async #look() {
    const recordings = await this.#store.all().catch(() => undefined)
    if (!recordings) return this.#show({ recordings: [] })
    this.#show({ recordings })
    unsentRecordings.set({ ...unsentRecordings.get(), [this.person]: recordings.length > 0 })
    for (const [id, work] of this.#working) if (!recordings.some((it) => it.id === id)) work.abort()
    for (const { id, problem } of recordings) {
      if (problem || this.#working.has(id)) continue
      const work = new AbortController()
      this.#working.set(id, work)
      // The lock comes when the recording ends, or when the tab that had it dies.
      void navigator.locks
        .request(id, () => this.#deliver(id, work.signal))
        .finally(() => this.#working.delete(id))
        .then(
          () => this.#changed(),
          () => {},
        )
    }
  }

  async #deliver(id: string, signal: AbortSignal) {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        const recording = await this.#store.get(id)
        if (!recording || recording.problem) return
        if (!recording.ended) await this.#store.change(id, { ended: true }).then(() => this.#changed())
        // Without this person's socket, the browser may hold someone else's session by now.
        if (this.device.status.get().link === 'online') return await this.#send(recording, signal)
      } catch (error) {
        if (signal.aborted || this.#store.erased) return
        const problem: Problem | undefined = error instanceof ApiError ? error.problem : undefined
        if (problem && !problem.retry && problem.code !== 'signed_out') {
          return void (await this.#store.change(id, { problem }))
        }
      }
      await this.#pause(pause)
    }
  }

  async #send(stored: Recording, signal: AbortSignal) {
    const { id } = stored
    const text = stored.text ?? (await transcribe(stored, await this.sound(stored), signal))
    const recording = await this.#store.change(id, { text })
    await discardUpload(id)
    if (!recording || signal.aborted) return
    this.onWords?.(recording)
    this.#tabs.postMessage(recording)
    await addToDraft(recording)
    await this.#store.remove(id)
    this.#inMemory.delete(id)
  }

  /** Ends early when the connection comes back. */
  #pause(ms: number) {
    const { status } = this.device
    let { link } = status.get()
    return new Promise<void>((resolve) => {
      const end = () => {
        clearTimeout(timer)
        unsubscribe()
        resolve()
      }
      const timer = setTimeout(end, ms)
      const unsubscribe = status.subscribe(() => {
        if (link !== 'online' && status.get().link === 'online') end()
        link = status.get().link
      })
    })
  }
}

const made = new WeakMap<Device, Dictaphone>()

/** It outlives any one composer, so work goes on while the person moves between chats. */
export function dictaphoneOf({ device, session }: Account): Dictaphone {
  const dictaphone = made.get(device) ?? new Dictaphone(device, session.person.id)
  made.set(device, dictaphone)
  return dictaphone
}
