/** Recordings on this device, from their first second until their words are in a draft. */

import type { Problem } from '@plait/sync'
import { type DBSchema, type IDBPDatabase, openDB } from 'idb'
import { storeName } from './kept'

/** Whose draft the words are for: a chat's or, with none, that of the project's next chat. */
export interface Place {
  project: string
  chat?: string
}

export interface Recording extends Place {
  /** Also the id of its upload, and of the command that adds its words. */
  id: string
  began: number
  seconds: number
  type: string
  /** False while the microphone is on, or if its tab has died since. */
  ended: boolean
  text?: string
  /** Why it waits for the person. */
  problem?: Problem
}

interface Schema extends DBSchema {
  recordings: { key: string; value: Recording }
  // Safari stores no Blob in a private window.
  chunks: { key: [string, number]; value: ArrayBuffer }
}

const chunksOf = (id: string) => IDBKeyRange.bound([id, 0], [id, Infinity])

export class RecordingStore {
  #opening: Promise<IDBPDatabase<Schema>> | undefined
  /** By signing out, in whichever tab. */
  erased = false

  constructor(private readonly person: string) {}

  /** A browser can close the connection of a page that is in the background. */
  #open() {
    if (this.erased) return Promise.reject(new Error('The person has signed out'))
    const forget = () => {
      this.#opening = undefined
    }
    this.#opening ??= openDB<Schema>(storeName(this.person), 1, {
      upgrade(db) {
        db.createObjectStore('recordings', { keyPath: 'id' })
        db.createObjectStore('chunks')
      },
      blocking: () => {
        this.erased = true
        void this.#opening?.then((db) => db.close())
      },
      terminated: forget,
    })
    this.#opening.catch(forget)
    return this.#opening
  }

  async all(): Promise<Recording[]> {
    return (await (await this.#open()).getAll('recordings')).sort((a, b) => a.began - b.began)
  }

  async get(id: string) {
    return (await this.#open()).get('recordings', id)
  }

  async add(recording: Recording) {
    await (await this.#open()).add('recordings', recording)
  }

  /** Does nothing to a recording that has been discarded, in whichever tab. */
  async change(id: string, fields: Partial<Recording>, chunk?: { number: number; bytes: ArrayBuffer }) {
    const tx = (await this.#open()).transaction(['recordings', 'chunks'], 'readwrite')
    const write = async () => {
      const before = await tx.objectStore('recordings').get(id)
      if (!before) return
      const after = { ...before, ...fields }
      await tx.objectStore('recordings').put(after)
      if (chunk) await tx.objectStore('chunks').put(chunk.bytes, [id, chunk.number])
      return after
    }
    return (await Promise.all([write(), tx.done]))[0]
  }

  async sound({ id, type }: Recording): Promise<Blob> {
    return new Blob(await (await this.#open()).getAll('chunks', chunksOf(id)), { type })
  }

  async remove(id: string) {
    const tx = (await this.#open()).transaction(['recordings', 'chunks'], 'readwrite')
    await Promise.all([
      tx.objectStore('recordings').delete(id),
      tx.objectStore('chunks').delete(chunksOf(id)),
      tx.done,
    ])
  }
}
