import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { Copy } from '../src/copy.ts'
import { SqliteStore, type Transact } from '../src/sqlite.ts'
import type { CopyWrite } from '../src/store.ts'
import { isFull } from '../src/store.ts'
import { textOf } from '../src/updates.ts'
import type { UploadEntry, Work } from '../src/work.ts'
import { Original } from './scene.ts'

// WebKit has these, and Node 24 does not.
Uint8Array.fromBase64 ??= (text) => new Uint8Array(Buffer.from(text, 'base64'))
Uint8Array.prototype.toBase64 ??= function (this: Uint8Array) {
  return Buffer.from(this).toString('base64')
}

function database() {
  const db = new DatabaseSync(':memory:')
  const transact: Transact = async (statements) => {
    db.exec('BEGIN')
    try {
      const results = statements.map(([sql, ...values]) => db.prepare(sql).all(...values))
      db.exec('COMMIT')
      return results.map((rows) => rows.map((row) => Object.values(row).map(String)))
    } finally {
      if (db.isTransaction) db.exec('ROLLBACK')
    }
  }
  const open = (files = true, through = transact) => new SqliteStore(through, { files })
  return { db, transact, open }
}

function writer(doc: string) {
  const [copy, original] = [new Copy(doc), new Original()]
  return (text: string) => {
    const { cursor, update } = original.append(text)
    copy.advance(cursor, update)
    return copy.nextWrite() as CopyWrite
  }
}

const edit = (doc: string): Work => ({
  kind: 'edit',
  key: doc,
  order: 1,
  doc,
  update: new Uint8Array([0, 255]),
})
const upload = (blob: Blob): UploadEntry => ({
  kind: 'upload',
  key: 'u',
  order: 2,
  id: 'u',
  name: 'a',
  blob,
  place: null,
})

test('a file comes back whole, is only a size in the background, and leaves with its entry', async () => {
  const { db, open } = database()
  const bytes = Buffer.alloc(2 ** 21 + 5, 'abcdefg')
  await open().write({ add: [edit('a'), upload(new Blob([bytes], { type: 'image/png' }))] })
  const [first, { blob }] = (await open().work(() => false)).unknown as [Work, UploadEntry]
  expect([first, blob.type, bytes.equals(await blob.bytes())]).toEqual([edit('a'), 'image/png', true])
  expect((await open(false).work((key) => key === 'a')).unknown).toMatchObject([
    { blob: { size: bytes.length } },
  ])
  await open(false).write({ remove: ['u'] })
  expect(db.prepare('SELECT key FROM pieces').all()).toEqual([])
})

test('a full disk is told apart, and what it left of a file is swept', async () => {
  const { db, open } = database()
  db.exec('PRAGMA max_page_count = 500')
  const error = await open()
    .write({ add: [upload(new Blob([new Uint8Array(2 ** 22)]))] })
    .catch((error) => error)
  const pieces = () => db.prepare('SELECT key FROM pieces').all().length
  expect([isFull(error), pieces()]).toEqual([true, 1])
  expect([(await open().work(() => false)).keys, pieces()]).toEqual([[], 0])
})

test('R2: two writers of one copy never mix their bytes, even when one comes in between', async () => {
  const { open, transact } = database()
  const [page, background] = [writer('a'), writer('a')]
  let between: (() => Promise<void>) | null = null
  const store = open(true, async (statements) => {
    if (statements.length > 1) await between?.()
    return transact(statements)
  })
  const text = async () => textOf((await open().load(['a']))[0]?.log ?? [])
  await store.write({ copies: [page('one ')] })
  await store.write({ copies: [page('two ')] })
  expect(await text()).toBe('one two ')

  between = () => open(false).write({ copies: [background('other')] })
  await expect(store.write({ copies: [page('three ')] })).rejects.toThrow()
  expect(await text()).toBe('other')
  between = null
  await store.write({ copies: [page('four')] })
  expect(await text()).toBe('one two three four')
})

test('eviction spares what is kept, edited or newest', async () => {
  const store = database().open()
  const docs = ['kept', 'edited', 'old', 'new']
  const copies = docs.map((doc, used) => {
    const copy = writer(doc)('text')
    return { ...copy, head: { ...copy.head, used } }
  })
  await store.write({ copies, add: [edit('edited')] })
  await store.evict({ docs: 3, bytes: 1000 }, new Set(['kept']))
  expect((await store.load(docs)).map((copy) => copy?.head.doc)).toEqual(['kept', 'edited', undefined, 'new'])
})
