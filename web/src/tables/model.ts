/** A table's document as columns, rows and views. `server/plait/tables/shape.py` has its layout, and reads it alike. */

import * as Y from 'yjs'
import type { PlannedColumn } from '../api.generated'

export type ColumnType = PlannedColumn['type']
export const TYPES: ColumnType[] = ['text', 'number', 'date', 'datetime', 'checkbox', 'choice', 'person']
export const OPERATORS = [
  'contains',
  'is',
  'isNot',
  'gt',
  'gte',
  'lt',
  'lte',
  'empty',
  'filled',
  'misfit',
] as const
export const PLACE = '#'

export interface Placed {
  id: string
  place: string
}

export interface Column extends Placed {
  name: string
  type: ColumnType
  options: string[]
  unit: string
  zone: string
  width?: number
  /** Deleted, but in sight for the cells that were typed meanwhile. Rows as they were added no longer count. */
  deleted: boolean
}

export interface Row extends Placed {
  cells: Record<string, string>
  /** By column, the values that were set at the same time as the one in `cells`. */
  rivals?: Record<string, string[]>
}

export interface Filter {
  column: string
  operator: (typeof OPERATORS)[number]
  value: string
}

export interface Sort {
  column: string
  descending: boolean
}

export interface Settings {
  filters: Filter[]
  sorts: Sort[]
  /** The column that a board has its lanes from. */
  group: string
}

export interface View extends Placed, Settings {
  name: string
  kind: 'grid' | 'board'
}

export interface Snapshot {
  columns: Column[]
  rows: Row[]
  views: View[]
  canUndo: boolean
  canRedo: boolean
}

type Fields = Map<string, string>

const isId = (id: string) => /^[a-z0-9]{1,10}$/.test(id)
export const placeOf = (text = '') => (/^[0-9a-f]+$/.test(text) ? text : '')
export const fold = (name: string) => name.toLowerCase().trim().replace(/\s+/g, ' ')
const compare = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0)
/** What has lost its place comes last. */
const inOrder = (a: Placed, b: Placed) => compare(a.place || 'z', b.place || 'z') || compare(a.id, b.id)

function split(key: string): [string, string] {
  const dot = key.indexOf('.')
  return dot < 0 ? [key, ''] : [key.slice(0, dot), key.slice(dot + 1)]
}

/** The row and the column of a key in `cells`. */
export function cellOf(key: string): [string, string] {
  const [row = '', column = ''] = key.split('.')
  return [row, column]
}

function byOwner(map: Y.Map<string>): Map<string, Fields> {
  const owners = new Map<string, Fields>()
  for (const [key, value] of map) {
    const [owner, field] = split(key)
    if (isId(owner)) owners.set(owner, (owners.get(owner) ?? new Map()).set(field, value))
  }
  return owners
}

function parsed(json = ''): unknown {
  try {
    return JSON.parse(json || 'null')
  } catch {
    return undefined
  }
}

export function unpacked(json?: string): Record<string, string> {
  const cells = parsed(json) as Record<string, string>
  if (typeof cells !== 'object' || !cells || Array.isArray(cells)) return {}
  for (const column in cells) if (typeof cells[column] !== 'string') return {}
  return cells
}

function zoneOf(name = 'UTC'): string {
  try {
    if (name !== 'UTC') new Intl.DateTimeFormat('en', { timeZone: name }).format(0)
    return name
  } catch {
    return 'UTC'
  }
}

function columnOf(id: string, fields: Fields = new Map()): Column {
  const options = [...fields].filter(([key]) => key.startsWith('option.'))
  options.sort(([a, first], [b, second]) => compare(first, second) || compare(a, b))
  return {
    id,
    name: fields.get('name')?.trim() || 'Column',
    type: TYPES.find((type) => type === fields.get('type')) ?? 'text',
    options: options.map(([key]) => key.slice('option.'.length)),
    unit: fields.get('unit') ?? '',
    zone: zoneOf(fields.get('zone')),
    width: Number(fields.get('width')) || undefined,
    place: placeOf(fields.get('place')),
    deleted: !!fields.get('deleted'),
  }
}

function viewOf([id, fields]: [string, Fields]): View {
  const rules = (name: string) =>
    [parsed(fields.get(name))]
      .flat()
      .filter((rule): rule is Filter & Sort => typeof Object(rule).column === 'string')
  return {
    id,
    name: fields.get('name') ?? '',
    kind: fields.get('kind') === 'board' ? 'board' : 'grid',
    place: placeOf(fields.get('place')),
    group: fields.get('group') ?? '',
    filters: rules('filters').filter((it) => OPERATORS.includes(it.operator) && typeof it.value === 'string'),
    sorts: rules('sorts'),
  }
}

/** The first of "Name", "Name 2" ... that is not taken. */
export function freeName(name: string, taken: string[]): string {
  const folded = new Set(['_row', ...taken.map(fold)])
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? name : `${name} ${number}`
    if (!folded.has(fold(candidate))) return candidate
  }
}

const models = new WeakMap<Y.Doc, Model>()

/** A change costs work for the rows that it touches. The others keep their identity. */
export class Model {
  readonly maps: Record<'columns' | 'rows' | 'cells' | 'views', Y.Map<string>>
  /** Covers only what was changed through `change`, so undo is per person. */
  readonly history: Y.UndoManager
  readonly doc: Y.Doc
  /** By row, its entries in `cells`. */
  #changed = new Map<string, Fields>()
  /** By column, how many of the separately set cells hold something. */
  #written = new Map<string, number>()
  #rows = new Map<string, Row>()
  #snapshot: Snapshot = { columns: [], rows: [], views: [], canUndo: false, canRedo: false }
  #listeners = new Set<() => void>()

  static of(doc: Y.Doc): Model {
    const model = models.get(doc) ?? new Model(doc)
    models.set(doc, model)
    return model
  }

  private constructor(doc: Y.Doc) {
    this.doc = doc
    const map = (name: string) => doc.getMap<string>(name)
    this.maps = { columns: map('columns'), rows: map('rows'), cells: map('cells'), views: map('views') }
    this.history = new Y.UndoManager(Object.values(this.maps), {
      trackedOrigins: new Set([this]),
      captureTimeout: 0,
    })
    this.#refresh((map) => [...map.keys()])
    doc.on('afterTransaction', ({ changed }) =>
      this.#refresh((map) => [...((changed as Map<unknown, Set<string | null>>).get(map) ?? [])].map(String)),
    )
    this.history.on('stack-item-popped', ({ type, changedParentTypes }) => {
      if (type === 'undo') this.#dropReplaced(changedParentTypes.get(this.maps.cells as never))
      this.#refresh(() => [])
    })
  }

  get = () => this.#snapshot

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  /** One step of undo. */
  change<T>(edit: () => T): T {
    return this.doc.transact(edit, this)
  }

  row(id: string): Row | undefined {
    return this.#rows.get(id)
  }

  /** The entries in `cells` that belong to a row, or to one of its cells. */
  entries(row: string, column?: string): Fields {
    return new Map(
      [...(this.#changed.get(row) ?? [])].filter(([key]) => !column || cellOf(key)[1] === column),
    )
  }

  /** Undo must not bring an old value back as the rival of one that someone else has set since. */
  #dropReplaced(events: unknown[] = []) {
    const undone = new Set(events.flatMap((event) => [...(event as Y.YMapEvent<string>).keysChanged]))
    const isReplaced = (key: string) => [...this.entries(...cellOf(key)).keys()].some((it) => !undone.has(it))
    this.doc.transact(() => {
      for (const key of [...undone].filter(isReplaced)) this.maps.cells.delete(key)
    })
  }

  #refresh(keysOf: (map: Y.Map<string>) => string[]) {
    const old = this.#snapshot
    const touched = new Set([
      ...keysOf(this.maps.rows),
      ...keysOf(this.maps.cells).map((key) => this.#note(key)),
    ])
    const fresh = this.#columns()
    const columns = JSON.stringify(fresh) === JSON.stringify(old.columns) ? old.columns : fresh
    const emptied = (all: Column[]) => all.filter(({ deleted }) => deleted).map(({ id }) => id)
    const gone = emptied(columns)
    if (gone.join() !== emptied(old.columns).join()) for (const id of this.#rows.keys()) touched.add(id)

    let reordered = false
    for (const id of touched) {
      const [before, after] = [this.#rows.get(id), this.#read(id, gone)]
      reordered ||= before?.place !== after?.place
      if (after) this.#rows.set(id, after)
      else this.#rows.delete(id)
    }
    const rows = reordered
      ? [...this.#rows.values()].sort(inOrder)
      : touched.size
        ? old.rows.map((row) => (touched.has(row.id) && this.#rows.get(row.id)) || row)
        : old.rows
    const views = keysOf(this.maps.views).length
      ? [...byOwner(this.maps.views)]
          .filter(([, fields]) => fields.has('name'))
          .map(viewOf)
          .sort(inOrder)
      : old.views
    this.#snapshot = {
      columns,
      rows,
      views,
      canUndo: this.history.canUndo(),
      canRedo: this.history.canRedo(),
    }
    for (const listener of this.#listeners) listener()
  }

  /** Takes in a change of one key of `cells`, and returns its row. */
  #note(key: string): string {
    const [row, column] = cellOf(key)
    if (!isId(row) || !(isId(column) || column === PLACE)) return row
    const [cells, value] = [this.#changed.get(row) ?? new Map<string, string>(), this.maps.cells.get(key)]
    this.#written.set(column, (this.#written.get(column) ?? 0) + Number(!!value) - Number(!!cells.get(key)))
    if (value === undefined) cells.delete(key)
    else cells.set(key, value)
    this.#changed.set(row, cells)
    return row
  }

  #columns(): Column[] {
    const described = byOwner(this.maps.columns)
    const isShown = (id: string) =>
      isId(id) &&
      (this.#written.get(id) || (described.get(id)?.has('name') && !described.get(id)?.get('deleted')))
    const ids = [...new Set([...described.keys(), ...this.#written.keys()])].filter(isShown)
    const names: string[] = []
    return ids
      .map((id) => columnOf(id, described.get(id)))
      .sort(inOrder)
      .map((column) => {
        const name = freeName(column.name, names)
        names.push(name)
        return { ...column, name }
      })
  }

  #read(id: string, emptied: string[]): Row | undefined {
    const packed = this.maps.rows.get(id)
    const changed = [...(this.#changed.get(id) ?? [])].sort(([a], [b]) => compare(a, b))
    if (!isId(id) || (!packed && !changed.some(([key, value]) => value && cellOf(key)[1] !== PLACE))) return
    const row: Row = { id, place: '', cells: unpacked(packed) }
    const { cells } = row
    for (const column of emptied) delete cells[column]
    for (const [key] of changed) cells[cellOf(key)[1]] = ''
    for (const [key, value] of changed) {
      const [, column] = cellOf(key)
      const others = row.rivals?.[column] ?? []
      if (!cells[column]) cells[column] = value
      else if (!['', cells[column], ...others].includes(value))
        row.rivals = { ...row.rivals, [column]: [...others, value] }
    }
    row.place = placeOf(cells[PLACE])
    return row
  }
}
