/** Everything that a person can do to a table. Each function is one step of undo, unless it is called inside another. */

import { keepForUndo } from './keepForUndo'
import {
  type Column,
  cellOf,
  type Model,
  PLACE,
  type Placed,
  placeOf,
  type Settings,
  type View,
} from './model'
import { between } from './places'

export const LIMITS = {
  rows: 50_000,
  columns: 100,
  cells: 1_000_000,
  cellCharacters: 32_000,
  optionCharacters: 40,
  fileBytes: 16 * 2 ** 20,
  /** One edit has to fit in one frame. */
  cellsAtOnce: 100_000,
  charactersAtOnce: 1_500_000,
}

const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(8)), (n) => (n % 36).toString(36)).join('')

/** Places just before `before`, or else at the end, for things that are not among `all` or are leaving it. */
function placesBefore(all: Placed[], before: string | undefined, count: number): string[] {
  const found = all.findIndex(({ id }) => id === before)
  const index = found < 0 ? all.length : found
  return between(all.findLast(({ place }, at) => at < index && place)?.place, all[index]?.place, count)
}

export function hasRoom(model: Model, rows: number, columns: number): boolean {
  const [height, width] = [model.get().rows.length + rows, model.get().columns.length + columns]
  return (
    !(rows || columns) || (height <= LIMITS.rows && width <= LIMITS.columns && height * width <= LIMITS.cells)
  )
}

/** Replaces the entries that were `seen`. Any other value stays, as a rival. */
export function setCell(
  model: Model,
  row: string,
  column: string,
  value: string,
  seen = model.entries(row, column),
) {
  const [now, { cells }] = [model.row(row), model.maps]
  if ((now?.cells[column] ?? '') === value && !now?.rivals?.[column]) return
  const own = `${row}.${column}.${model.doc.clientID.toString(36)}`
  model.change(() => {
    for (const [key, was] of seen) if (key !== own && cells.get(key) === was) cells.delete(key)
    cells.set(own, value.toWellFormed())
  })
}

export function addRows(model: Model, rows: Record<string, string>[], before?: string): string[] {
  const { columns, rows: all } = model.get()
  const revived = new Set(columns.filter(({ deleted }) => deleted).map(({ id }) => id))
  return model.change(() =>
    placesBefore(all, before, rows.length).map((place, index) => {
      const [id, packed] = [newId(), { [PLACE]: place } as Record<string, string>]
      for (const [column, value] of Object.entries(rows[index] ?? {})) {
        if (revived.has(column)) setCell(model, id, column, value)
        else if (value) packed[column] = value.toWellFormed()
      }
      model.maps.rows.set(id, JSON.stringify(packed))
      return id
    }),
  )
}

export function deleteRows(model: Model, rows: string[]) {
  model.change(() => {
    for (const row of rows) {
      // A value, unlike a deletion, outweighs the server's rewriting of the row.
      model.maps.rows.set(row, '')
      for (const key of model.entries(row).keys()) model.maps.cells.delete(key)
    }
  })
}

export function moveRows(model: Model, rows: string[], before?: string) {
  if (before && rows.includes(before)) return
  const places = placesBefore(model.get().rows, before, rows.length)
  model.change(() => {
    for (const [index, row] of rows.entries()) model.maps.cells.set(`${row}.${PLACE}`, places[index] ?? '')
  })
}

type Described = Partial<Record<'name' | 'type' | 'unit' | 'zone' | 'width' | 'place' | 'deleted', string>>

/** Writes only what differs, so that it cannot undo what someone else changes meanwhile. */
function write(model: Model, root: 'columns' | 'views', id: string, fields: Record<string, string>) {
  const map = model.maps[root]
  model.change(() => {
    for (const [field, value] of Object.entries(fields))
      if ((map.get(`${id}.${field}`) ?? '') !== value) map.set(`${id}.${field}`, value.toWellFormed())
  })
}

export const describeColumn = (model: Model, id: string, fields: Described) =>
  write(model, 'columns', id, fields)

export function addColumns(model: Model, columns: Described[]): string[] {
  return model.change(() =>
    placesBefore(model.get().columns, undefined, columns.length).map((place, index) => {
      const id = newId().slice(0, 6)
      describeColumn(model, id, { type: 'text', ...columns[index], place })
      return id
    }),
  )
}

export function moveColumn(model: Model, id: string, before?: string) {
  if (id !== before) describeColumn(model, id, { place: placesBefore(model.get().columns, before, 1)[0] })
}

export function deleteColumn(model: Model, { id }: Column) {
  const { cells } = model.maps
  model.change(() => {
    describeColumn(model, id, { deleted: '1' })
    for (const key of [...cells.keys()]) if (cellOf(key)[1] === id) cells.delete(key)
  })
  keepForUndo(model, id)
}

export const isOption = (label: string) =>
  !!label && label.length <= LIMITS.optionCharacters && !label.includes('\n')

/** Puts these choices last, in this order. */
export function addOptions(model: Model, column: string, labels: string[]) {
  const prefix = `${column}.option.`
  const places = [...model.maps.columns]
    .filter(([key]) => key.startsWith(prefix))
    .map(([, at]) => placeOf(at))
  const fresh = between(places.sort().at(-1), '', labels.length)
  write(
    model,
    'columns',
    column,
    Object.fromEntries(labels.map((label, index) => [`option.${label.toWellFormed()}`, fresh[index] ?? ''])),
  )
}

export function setOptions(model: Model, column: string, before: string[], after: string[]) {
  if (before.join('\n') === after.join('\n')) return
  model.change(() => {
    for (const label of before)
      if (!after.includes(label)) model.maps.columns.delete(`${column}.option.${label}`)
    addOptions(model, column, after)
  })
}

export function saveView(model: Model, id: string, { name, kind, ...settings }: Partial<View>) {
  const { filters, sorts, group }: Partial<Settings> = settings
  const fields = { name, kind, group, filters: JSON.stringify(filters), sorts: JSON.stringify(sorts) }
  write(model, 'views', id, JSON.parse(JSON.stringify(fields)))
}

export function addView(model: Model, view: Omit<View, keyof Placed>): string {
  const id = newId()
  model.change(() => {
    saveView(model, id, view)
    write(model, 'views', id, { place: placesBefore(model.get().views, undefined, 1)[0] ?? '' })
  })
  return id
}

export function deleteView(model: Model, id: string) {
  const { views } = model.maps
  model.change(() => {
    for (const key of [...views.keys()]) if (key.startsWith(`${id}.`)) views.delete(key)
  })
}

export const viewsUsing = (views: View[], column: string) =>
  views.filter(
    ({ filters, sorts, group }) =>
      group === column || [...filters, ...sorts].some((rule) => rule.column === column),
  )
