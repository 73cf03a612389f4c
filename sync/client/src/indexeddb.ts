import { type DBSchema, deleteDB, type IDBPDatabase, type IDBPTransaction, openDB } from 'idb'
import {
  type Batch,
  type Budget,
  type CopyWrite,
  type Head,
  overBudget,
  type Spared,
  type Store,
  type StoredCopy,
} from './store.ts'
import type { UploadEntry, Work } from './work.ts'

const SCHEMA_VERSION = 1

/** Safari cannot store a `Blob` in a private window, so there an upload is stored as its bytes. */
type Stored = Work | (Omit<UploadEntry, 'blob'> & { content: ArrayBuffer; type: string })

async function withBytes(entry: Work): Promise<Stored> {
  if (entry.kind !== 'upload') return entry
  const { blob, ...rest } = entry
  return { ...rest, content: await blob.arrayBuffer(), type: blob.type }
}

function withBlob(entry: Stored): Work {
  if (entry.kind !== 'upload' || 'blob' in entry) return entry
  const { content, type, ...rest } = entry
  return { ...rest, blob: new Blob([content], { type }) }
}

interface Schema extends DBSchema {
  outbox: { key: string; value: Stored; indexes: { doc: string } }
  heads: { key: string; value: Head }
  /** A row holds the updates of one write, under the position of the first. */
  logs: { key: [doc: string, position: number]; value: Uint8Array[] }
}

const TABLES = ['outbox', 'heads', 'logs'] as const
type Transaction<Mode extends IDBTransactionMode> = IDBPTransaction<Schema, typeof TABLES, Mode>

export class IndexedDbStore implements Store {
  #name: string
  #database: Promise<IDBPDatabase<Schema>> | null = null
  #lost = () => {}

  constructor(name: string) {
    this.#name = name
  }

  work(known: (key: string) => boolean) {
    return this.#transact('readonly', async (tx) => {
      const outbox = tx.objectStore('outbox')
      const keys = await outbox.getAllKeys()
      const unknown = await Promise.all(keys.filter((key) => !known(key)).map((key) => outbox.get(key)))
      return { keys, unknown: unknown.filter((entry) => entry !== undefined).map(withBlob) }
    })
  }

  docs() {
    return this.#transact('readonly', (tx) => tx.objectStore('heads').getAllKeys())
  }

  load(docs: string[]) {
    return this.#transact('readonly', (tx) => Promise.all(docs.map((doc) => readCopy(tx, doc))))
  }

  async write({ add = [], ...batch }: Batch): Promise<void> {
    try {
      await this.#write(add, batch)
    } catch (error) {
      if ((error as Error).name !== 'UnknownError' || !add.some(({ kind }) => kind === 'upload')) throw error
      await this.#write(await Promise.all(add.map(withBytes)), batch)
    }
  }

  async #write(add: readonly Stored[], { remove = [], copies = [], drop = [] }: Batch): Promise<void> {
    // Copies can be fetched again. New work exists nowhere else, so it waits for the disk.
    const durability = add.length ? 'strict' : 'relaxed'
    const write = (tx: Transaction<'readwrite'>) => {
      const outbox = tx.objectStore('outbox')
      const requests = [
        ...add.map(async (entry) => outbox.put(entry)),
        ...remove.map(async (key) => outbox.delete(key)),
        ...drop.map((doc) => dropCopy(tx, doc)),
        ...copies.map((copy) => writeCopy(tx, copy)),
      ]
      return Promise.all(requests)
    }
    await this.#transact('readwrite', write, durability)
  }

  evict(budget: Budget, spare: Spared) {
    return this.#transact('readwrite', async (tx) => {
      const heads = await tx.objectStore('heads').getAll()
      const edited = new Set<string>()
      let cursor = await tx.objectStore('outbox').index('doc').openKeyCursor(null, 'nextunique')
      for (; cursor; cursor = await cursor.continue()) edited.add(cursor.key)
      const dropped = overBudget(heads, budget, (doc) => spare.has(doc) || edited.has(doc))
      await Promise.all(dropped.map((doc) => dropCopy(tx, doc)))
    })
  }

  watch(listener: () => void): void {
    this.#lost = listener
  }

  close(): void {
    this.#database?.then((database) => database.close()).catch(() => {})
    this.#database = null
  }

  async erase(): Promise<void> {
    this.close()
    await deleteDB(this.#name)
  }

  async #open(): Promise<IDBPDatabase<Schema>> {
    const lost = () => {
      this.close()
      this.#lost()
    }
    return openDB<Schema>(this.#name, SCHEMA_VERSION, {
      upgrade(database, _from, _to, tx) {
        endIfFrozen(tx)
        database.createObjectStore('outbox', { keyPath: 'key' }).createIndex('doc', 'doc')
        database.createObjectStore('heads', { keyPath: 'doc' })
        database.createObjectStore('logs')
      },
      blocking: lost,
      terminated: lost,
    })
  }

  async #transact<Mode extends 'readonly' | 'readwrite', T>(
    mode: Mode,
    body: (tx: Transaction<Mode>) => Promise<T>,
    durability: IDBTransactionDurability = 'relaxed',
  ): Promise<T> {
    this.#database ??= this.#open()
    const database = this.#database
    let tx: Transaction<Mode> | undefined
    try {
      tx = (await database).transaction(TABLES, mode, { durability })
      endIfFrozen(tx)
      const [result] = await Promise.all([body(tx), tx.done])
      return result
    } catch (error) {
      // A request that throws, unlike one that fails, leaves the others to commit.
      if (tx) abort(tx)
      if (this.#database === database) this.close()
      throw error
    }
  }
}

function abort(tx: { abort(): void }): void {
  try {
    tx.abort()
  } catch {
    // It has ended already.
  }
}

/** Safari freezes a page for the back button with its transactions open, and all later ones wait behind them. */
function endIfFrozen(tx: { abort(): void; done: Promise<void> }): void {
  const hidden = (event: Event) => 'persisted' in event && event.persisted && abort(tx)
  const forget = () => globalThis.removeEventListener?.('pagehide', hidden)
  globalThis.addEventListener?.('pagehide', hidden)
  tx.done.then(forget, forget)
}

function logOf(doc: string): IDBKeyRange {
  return IDBKeyRange.bound([doc, 0], [doc, Number.POSITIVE_INFINITY])
}

async function readCopy(tx: Transaction<'readonly'>, doc: string): Promise<StoredCopy | null> {
  const [head, rows] = await Promise.all([
    tx.objectStore('heads').get(doc),
    tx.objectStore('logs').getAll(logOf(doc)),
  ])
  const log = rows.flat()
  return head?.length === log.length ? { head, log } : null
}

async function writeCopy(tx: Transaction<'readwrite'>, copy: CopyWrite): Promise<void> {
  const { head, log } = copy
  const stored = await tx.objectStore('heads').get(head.doc)
  const start = stored?.revision === copy.extends ? stored.length : 0
  if (start === 0) await tx.objectStore('logs').delete(logOf(head.doc))
  if (start < log.length) await tx.objectStore('logs').put(log.slice(start), [head.doc, start])
  await tx.objectStore('heads').put(head)
}

async function dropCopy(tx: Transaction<'readwrite'>, doc: string): Promise<void> {
  await Promise.all([tx.objectStore('heads').delete(doc), tx.objectStore('logs').delete(logOf(doc))])
}
