import { describe, expect, test } from 'vitest'
import * as Y from 'yjs'
import { copy, parse, paste } from './clipboard'
import { addColumns, addRows, deleteColumn, deleteRows, moveRows, setCell } from './edits'
import { type Column, type Filter, Model } from './model'
import { select } from './selecting'
import { editable, fits, shown, stored } from './values'

const column = (type: Column['type'], zone = 'UTC'): Column => ({
  id: 'a',
  name: 'A',
  type,
  zone,
  options: [],
  unit: '',
  place: '',
  deleted: false,
})
const texts = (model: Model) =>
  model.get().rows.map((row) => model.get().columns.map(({ id }) => row.cells[id] ?? ''))

describe('values', () => {
  test('a value with two readings follows its neighbours or the language, and is otherwise left to be flagged', () => {
    expect(stored(column('number'), ['1,234', '2,5', '1 000'], [])).toEqual(['1.234', '2.5', '1000'])
    expect(
      (['en', 'ru', undefined] as const).flatMap((it) => stored(column('number'), ['1,234'], [], it)),
    ).toEqual(['1234', '1.234', '1,234'])
    expect(stored(column('date'), ['03/04/2026', '12/31/2026', '5 марта 2026 г.'], [])).toEqual([
      '2026-03-04',
      '2026-12-31',
      '2026-03-05',
    ])
    expect(stored(column('date'), ['03/04/2026'], [], 'en')).toEqual(['03/04/2026'])
    expect(['03/04/2026', '2026-02-30'].map((it) => fits(column('date'), it, []))).toEqual([false, false])
  })

  test('numbers are shown exactly, and times in the column’s zone', () => {
    expect(shown(column('number'), '900719925474099312.10', 'en')).toBe('900,719,925,474,099,312.10')
    const berlin = column('datetime', 'Europe/Berlin')
    expect(stored(berlin, ['2026-03-29 1:30', '2026-03-29 3:30 pm'], [])).toEqual([
      '2026-03-29T01:30:00+01:00',
      '2026-03-29T15:30:00+02:00',
    ])
    expect(editable(berlin, '2026-01-01T23:30:00Z')).toBe('2026-01-02 00:30')
  })
})

test('filters count a day in the column’s zone, and an empty cell is no zero', () => {
  const matching = (of: Column, values: string[], operator: Filter['operator'], value: string) => {
    const rows = values.map((a, index) => ({ id: `${index}`, place: '', cells: { a } }))
    return select(
      { columns: [of], rows },
      { filters: [{ column: 'a', operator, value }], sorts: [] },
      [],
      'en',
    ).map(({ id }) => Number(id))
  }
  const times = [
    '2026-02-28T14:59:59Z',
    '2026-02-28T15:00:00Z',
    '2026-03-01T14:59:59Z',
    '2026-03-01T15:00:00Z',
  ]
  expect(matching(column('datetime', 'Asia/Tokyo'), times, 'is', '2026-03-01')).toEqual([1, 2])
  expect(matching(column('datetime', 'Asia/Tokyo'), times, 'gt', '2026-03-01')).toEqual([3])
  expect(matching(column('number'), ['', '0', '-1.5', 'n/a', '10'], 'lt', '5')).toEqual([1, 2])
})

test('copied text cannot be a formula, and pastes back as it was', () => {
  const values = ['=1+1', '+7 916', '-x', '@a', "'=b", 'two\nlines', '"quoted"', '5" nail']
  const copied = copy(
    values.map((a) => ({ id: a, place: '', cells: { a } })),
    [column('text')],
  )
  expect(copied.split('\n').slice(0, 4)).toEqual(["'=1+1", "'+7 916", "'-x", "'@a"])
  expect(parse(copied).flat()).toEqual(values)
})

test('a paste is one step of undo, and one that is too large changes nothing', () => {
  const model = Model.of(new Y.Doc())
  addColumns(model, [{ name: 'A' }])
  addRows(model, [{}])
  const target = {
    rows: model.get().rows,
    area: { top: 0, left: 0, bottom: 0, right: 0 },
    people: [],
    columnName: 'A',
  }
  expect(paste(model, 'x\n'.repeat(50_001), target)).toBe('full')
  paste(model, 'a\tb\nc\td\n', target)
  expect(texts(model).join(' ')).toBe('a,b c,d')
  model.history.undo()
  expect(texts(model)).toEqual([['']])
})

/** Two devices with one row, and a function that brings them up to date with each other. */
function devices() {
  const [one, two] = [Model.of(new Y.Doc()), Model.of(new Y.Doc())]
  const [a = '', b = ''] = addColumns(one, [{ name: 'A' }, { name: 'B' }])
  const [row = ''] = addRows(one, [{ [a]: 'tea', [b]: 'dry' }])
  function sync() {
    Y.applyUpdate(one.doc, Y.encodeStateAsUpdate(two.doc))
    Y.applyUpdate(two.doc, Y.encodeStateAsUpdate(one.doc))
    expect(one.get().rows).toEqual(two.get().rows)
    return [one.row(row)?.cells[a], ...(one.row(row)?.rivals?.[a] ?? [])].sort()
  }
  sync()
  return { one, two, row, a, b, sync }
}

test('values that were set at once both stay until someone chooses, and undo makes no rival', () => {
  const { one, two, row, a, sync } = devices()
  setCell(one, row, a, 'green')
  setCell(two, row, a, 'black')
  expect(sync()).toEqual(['black', 'green'])
  setCell(one, row, a, one.row(row)?.cells[a] ?? '')
  expect(sync()).toHaveLength(1)
  one.history.undo()
  expect(sync()).toEqual(['black', 'green'])

  const seen = one.entries(row, a)
  setCell(two, row, a, 'white')
  sync()
  setCell(one, row, a, 'red', seen)
  expect(sync()).toEqual(['red', 'white'])
  setCell(two, row, a, 'mint')
  sync()
  setCell(one, row, a, 'sage')
  sync()
  two.history.undo()
  expect(sync()).toEqual(['sage'])
})

test.each(['before', 'after'])('undo brings back a column whose values were taken out %s it', (when) => {
  const { one, two, row, a, b, sync } = devices()
  deleteColumn(one, { ...column('text'), id: b })
  sync()
  two.maps.rows.set(row, JSON.stringify({ '#': '8', [a]: 'tea' }))
  if (when === 'before') sync()
  one.history.undo()
  sync()
  expect(texts(two)).toEqual([['tea', 'dry']])
})

test('random edits on two devices converge on what a fresh load reads', () => {
  let seed = 1
  const below = (limit: number) => {
    seed = (seed * 48271) % 2147483647
    return seed % Math.max(1, limit)
  }
  const docs = [new Y.Doc(), new Y.Doc()] as const
  for (let step = 0; step < 400; step++) {
    const model = Model.of(docs[below(2) as 0 | 1])
    const { rows, columns } = model.get()
    const [row, col] = [rows[below(rows.length)], columns[below(columns.length)]]
    const roll = below(20)
    if (!col || roll === 0) addColumns(model, [{ name: 'Same' }])
    else if (!row || roll < 4) addRows(model, [{ [col.id]: `new ${step}` }], row?.id)
    else if (roll < 11) setCell(model, row.id, col.id, roll === 4 ? '' : `${step}`)
    else if (roll < 13) moveRows(model, [row.id], rows[below(rows.length)]?.id)
    else if (roll < 15) deleteRows(model, [row.id])
    else if (roll === 15) deleteColumn(model, col)
    else if (roll < 19) model.history[roll === 16 ? 'redo' : 'undo']()
    else {
      Y.applyUpdate(docs[0], Y.encodeStateAsUpdate(docs[1]))
      Y.applyUpdate(docs[1], Y.encodeStateAsUpdate(docs[0]))
      const fresh = new Y.Doc()
      Y.applyUpdate(fresh, Y.encodeStateAsUpdate(docs[0]))
      for (const doc of docs) expect(texts(Model.of(doc))).toEqual(texts(Model.of(fresh)))
    }
  }
})
