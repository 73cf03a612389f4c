/** A device's IndexedDB as JSON, with its schema, so that a later client meets it just as this one left it. */

import { openDB } from 'idb'

interface Index {
  name: string
  keyPath: string | string[]
  unique: boolean
  multiEntry: boolean
}

export interface Stored {
  version: number
  tables: {
    name: string
    keyPath: string | string[] | null
    indexes: Index[]
    keys: IDBValidKey[]
    values: unknown[]
  }[]
}

async function packed(value: unknown): Promise<unknown> {
  if (value instanceof Blob) return { $blob: await packed(await value.bytes()), type: value.type }
  if (value instanceof Uint8Array) return { $bytes: Buffer.from(value).toString('base64') }
  if (Array.isArray(value)) return Promise.all(value.map(packed))
  if (value === null || typeof value !== 'object') return value
  const fields = Object.entries(value).map(async ([name, field]) => [name, await packed(field)])
  return Object.fromEntries(await Promise.all(fields))
}

function unpacked(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (_, field) => {
    if (field?.$bytes !== undefined) return new Uint8Array(Buffer.from(field.$bytes, 'base64'))
    return field?.$blob ? new Blob([field.$blob], { type: field.type }) : field
  })
}

export async function exportStore(name: string): Promise<Stored> {
  const database = await openDB(name)
  const tables = [...database.objectStoreNames].map(async (name) => {
    const { store } = database.transaction(name)
    const indexes = [...store.indexNames].map((name) => {
      const { keyPath, unique, multiEntry } = store.index(name)
      return { name, keyPath, unique, multiEntry }
    })
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()])
    return { name, keyPath: store.keyPath, indexes, keys, values: await Promise.all(values.map(packed)) }
  })
  const stored = { version: database.version, tables: await Promise.all(tables) }
  database.close()
  return stored
}

export async function importStore(name: string, { version, tables }: Stored): Promise<void> {
  const database = await openDB(name, version, {
    upgrade(database) {
      for (const { name, keyPath, indexes, keys, values } of tables) {
        const store = database.createObjectStore(name, { keyPath })
        for (const index of indexes) store.createIndex(index.name, index.keyPath, index)
        values.forEach((value, row) => {
          store.put(unpacked(value), keyPath === null ? keys[row] : undefined)
        })
      }
    },
  })
  database.close()
}
