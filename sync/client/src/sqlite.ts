/// <reference lib="esnext.typedarrays" />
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

export type Statement = [sql: string, ...parameters: string[]]
/** Runs statements in one transaction, and gives the rows of each. Every value is text. */
export type Transact = (statements: Statement[]) => Promise<string[][][]>

const PIECE_BYTES = 2 ** 20

const SCHEMA: Statement[] = [
  ['CREATE TABLE IF NOT EXISTS outbox (key TEXT PRIMARY KEY, doc TEXT NOT NULL, entry TEXT NOT NULL)'],
  ['CREATE TABLE IF NOT EXISTS pieces (key TEXT, start INTEGER, bytes TEXT, PRIMARY KEY (key, start))'],
  ['CREATE TABLE IF NOT EXISTS heads (doc TEXT PRIMARY KEY, revision TEXT NOT NULL, head TEXT NOT NULL)'],
  ['CREATE TABLE IF NOT EXISTS logs (doc TEXT, start INTEGER, updates TEXT, PRIMARY KEY (doc, start))'],
]
const LISTED = '(SELECT value FROM json_each(?))'
const listed = (names: string[]) => JSON.stringify(names)

/**
 * A store in SQLite, which a native shell keeps where the system evicts nothing. Its page and its background task both
 * open it. The latter has no `Blob`, and opens it without `files`: an upload then has only a size.
 */
export class SqliteStore implements Store {
  readonly shared = true
  #transact: Transact
  #files: boolean
  #opened = false
  #queue: Promise<unknown> = Promise.resolve()

  constructor(transact: Transact, { files }: { files: boolean }) {
    this.#transact = transact
    this.#files = files
  }

  work(known: (key: string) => boolean) {
    return this.#inTurn(async () => {
      const keys = (await this.#rows('SELECT key FROM outbox')).flat()
      const wanted = keys.filter((key) => !known(key))
      const unknown: Work[] = []
      if (!wanted.length) return { keys, unknown }
      for (const json of (
        await this.#rows(`SELECT entry FROM outbox WHERE key IN ${LISTED}`, listed(wanted))
      ).flat()) {
        const entry = JSON.parse(json)
        if (entry.kind === 'edit') entry.update = Uint8Array.fromBase64(entry.update)
        if (entry.kind === 'upload' && this.#files) entry.blob = await this.#readFile(entry)
        unknown.push(entry)
      }
      return { keys, unknown }
    })
  }

  docs() {
    return this.#inTurn(async () => (await this.#rows('SELECT doc FROM heads')).flat())
  }

  load(docs: string[]) {
    return this.#inTurn(async () => {
      const [heads = [], logs = []] = await this.#transact([
        [`SELECT head FROM heads WHERE doc IN ${LISTED}`, listed(docs)],
        [`SELECT doc, updates FROM logs WHERE doc IN ${LISTED} ORDER BY doc, start`, listed(docs)],
      ])
      const headOf = headsIn(heads)
      return docs.map((doc): StoredCopy | null => {
        const head = headOf.get(doc)
        const log = logs
          .flatMap(([of, updates = '']): string[] => (of === doc ? JSON.parse(updates) : []))
          .map((update) => Uint8Array.fromBase64(update))
        return head?.length === log.length ? { head, log } : null
      })
    })
  }

  write({ add = [], remove = [], copies = [], drop = [] }: Batch) {
    return this.#inTurn(async () => {
      for (const entry of add) if (entry.kind === 'upload') await this.#writeFile(entry)
      const docs = listed(copies.map(({ head }) => head.doc))
      const stored = headsIn(
        copies.length ? await this.#rows(`SELECT head FROM heads WHERE doc IN ${LISTED}`, docs) : [],
      )
      await this.#transact([
        ...add.map(putWork),
        [`DELETE FROM outbox WHERE key IN ${LISTED}`, listed(remove)],
        [`DELETE FROM pieces WHERE key IN ${LISTED}`, listed(remove)],
        ...dropCopies(drop),
        ...copies.flatMap((copy) => putCopy(copy, stored.get(copy.head.doc))),
      ])
    })
  }

  evict(budget: Budget, spare: Spared) {
    return this.#inTurn(async () => {
      const [rows = [], edited = []] = await this.#transact([
        ['SELECT head FROM heads'],
        ['SELECT DISTINCT doc FROM outbox'],
      ])
      const busy = new Set(edited.flat())
      const dropped = overBudget(
        [...headsIn(rows).values()],
        budget,
        (doc) => spare.has(doc) || busy.has(doc),
      )
      if (dropped.length) await this.#transact(dropCopies(dropped))
    })
  }

  /** Nothing closes or clears it from outside. */
  watch(): void {}

  /** No connection is held between transactions. */
  close(): void {}

  erase() {
    return this.#inTurn(async () => {
      const emptied = ['outbox', 'pieces', 'heads', 'logs'].map(
        (table): Statement => [`DELETE FROM ${table}`],
      )
      await this.#transact([['PRAGMA secure_delete = ON'], ...emptied])
    })
  }

  #inTurn<T>(call: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(async () => {
      try {
        if (!this.#opened) await this.#open()
        return await call()
      } catch (error) {
        const { message } = error as Error
        throw /disk is full/.test(message)
          ? Object.assign(new Error(message), { name: 'QuotaExceededError' })
          : error
      }
    })
    this.#queue = result.catch(() => {})
    return result
  }

  async #open(): Promise<void> {
    // A file goes in ahead of its entry, so a page that was ended meanwhile left a part of one.
    const sweep: Statement = ['DELETE FROM pieces WHERE key NOT IN (SELECT key FROM outbox)']
    await this.#transact(this.#files ? [...SCHEMA, sweep] : SCHEMA)
    this.#opened = true
  }

  async #rows(...statement: Statement): Promise<string[][]> {
    return (await this.#transact([statement]))[0] ?? []
  }

  /** In pieces, since each crosses to native code as one string. */
  async #writeFile({ key, blob }: UploadEntry): Promise<void> {
    for (let start = 0; start < blob.size; start += PIECE_BYTES) {
      const bytes = new Uint8Array(await blob.slice(start, start + PIECE_BYTES).arrayBuffer())
      await this.#rows('REPLACE INTO pieces VALUES (?, ?, ?)', key, `${start}`, bytes.toBase64())
    }
  }

  async #readFile({ key, blob }: UploadEntry): Promise<Blob> {
    const pieces: Blob[] = []
    for (let start = 0; start < blob.size; start += PIECE_BYTES) {
      const rows = await this.#rows('SELECT bytes FROM pieces WHERE key = ? AND start = ?', key, `${start}`)
      pieces.push(new Blob([Uint8Array.fromBase64(rows[0]?.[0] ?? '')]))
    }
    return new Blob(pieces, { type: blob.type })
  }
}

function headsIn(rows: string[][]): Map<string, Head> {
  const heads = rows.flat().map((json) => JSON.parse(json))
  return new Map(heads.map((head) => [head.doc, { ...head, vector: Uint8Array.fromBase64(head.vector) }]))
}

function putWork(entry: Work): Statement {
  const plain =
    entry.kind === 'edit'
      ? { ...entry, update: entry.update.toBase64() }
      : entry.kind === 'upload'
        ? { ...entry, blob: { size: entry.blob.size, type: entry.blob.type } }
        : entry
  return [
    'REPLACE INTO outbox VALUES (?, ?, ?)',
    entry.key,
    'doc' in entry ? entry.doc : '',
    JSON.stringify(plain),
  ]
}

function dropCopies(docs: string[]): Statement[] {
  return ['heads', 'logs'].map((table) => [`DELETE FROM ${table} WHERE doc IN ${LISTED}`, listed(docs)])
}

function putCopy({ head, log, extends: base }: CopyWrite, stored: Head | undefined): Statement[] {
  const { doc, revision } = head
  const start = stored?.revision === base ? stored.length : 0
  const updates = JSON.stringify(log.slice(start).map((update) => update.toBase64()))
  const json = JSON.stringify({ ...head, vector: head.vector.toBase64() })
  return [
    start
      ? // Fails the transaction if the other writer came in between. The next write is then whole.
        ['UPDATE heads SET revision = NULL WHERE doc = ? AND revision <> ?', doc, `${base}`]
      : ['DELETE FROM logs WHERE doc = ?', doc],
    ['REPLACE INTO logs VALUES (?, ?, ?)', doc, `${start}`, updates],
    ['REPLACE INTO heads VALUES (?, ?, ?)', doc, revision, json],
  ]
}
