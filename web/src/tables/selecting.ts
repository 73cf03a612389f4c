/** The rows that a view shows, in its order. */

import type { Language } from '../i18n/language'
import type { Column, Filter, Row, Settings } from './model'
import { fits, stored } from './values'
import { withOffset } from './zones'

type Key = string | number | bigint
type People = readonly string[]

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: 'base' })
const MINUTE = 60_000

/** What a value is ordered by. An empty one, or one that does not fit, has no key: it is not a zero. */
function keyOf(column: Column, value: string | undefined, people: People): Key | undefined {
  if (!value || (column.type !== 'person' && !fits(column, value, people))) return
  if (column.type === 'date' || column.type === 'datetime') return Date.parse(value)
  if (column.type === 'choice') return column.options.indexOf(value)
  if (column.type !== 'number') return value
  const [whole, decimals = ''] = value.split('.')
  return BigInt(whole + decimals.padEnd(18, '0'))
}

const compare = (a: Key, b: Key) =>
  typeof a === 'string' && typeof b === 'string' ? collator.compare(a, b) : a < b ? -1 : a > b ? 1 : 0

/** The first and last key that a filter's value stands for. A day lasts as long as it does in the column's zone. */
function rangeOf(column: Column, text: string, people: People, language: Language): [Key, Key] | undefined {
  const [value = ''] = stored(column, [text], people, language)
  const key = keyOf(column, value, people)
  if (typeof key !== 'number' || column.type !== 'datetime') return key === undefined ? key : [key, key]
  if (text.includes(':')) return [key, key + MINUTE - 1]
  const following = new Date(Date.parse(value.slice(0, 10)) + 86_400_000).toISOString().slice(0, 19)
  return [key, Date.parse(withOffset(following, column.zone)) - 1]
}

export const needsValue = ({ operator }: Filter) => !['empty', 'filled', 'misfit'].includes(operator)

function matcher(
  column: Column,
  filter: Filter,
  people: People,
  language: Language,
): (value: string) => boolean {
  const { operator } = filter
  const wanted = filter.value.trim().toLowerCase()
  if (operator === 'empty') return (value) => !value
  if (operator === 'filled') return (value) => !!value
  if (operator === 'misfit') return (value) => !fits(column, value, people)
  if (!wanted) return () => true
  if (operator === 'contains') return (value) => value.toLowerCase().includes(wanted)
  const range = column.type === 'text' ? undefined : rangeOf(column, filter.value, people, language)
  const sides = (value: string) => {
    const key = range && keyOf(column, column.type === 'checkbox' ? value || 'false' : value, people)
    if (!range || key === undefined) return value.toLowerCase() === wanted ? 0 : Number.NaN
    return compare(key, range[0]) < 0 ? -1 : compare(key, range[1]) > 0 ? 1 : 0
  }
  const accepted = { is: [0], gt: [1], gte: [0, 1], lt: [-1], lte: [-1, 0], isNot: [-1, 1, Number.NaN] }[
    operator
  ]
  return (value) => accepted.includes(sides(value))
}

/** A rule about a column that is gone is passed over. Rows in `kept` stay in sight whatever they hold. */
export function select(
  { columns, rows }: { columns: Column[]; rows: Row[] },
  { filters, sorts }: Omit<Settings, 'group'>,
  people: People,
  language: Language,
  kept?: ReadonlySet<string>,
): Row[] {
  const used = <T extends { column: string }>(rules: T[]) =>
    rules.flatMap((rule) =>
      columns.filter(({ id }) => id === rule.column).map((column) => ({ rule, column })),
    )
  const tests = used(filters).map(({ rule, column }) => {
    const matches = matcher(column, rule, people, language)
    return (row: Row) => matches(row.cells[column.id] ?? '')
  })
  const chosen = tests.length
    ? rows.filter((row) => kept?.has(row.id) || tests.every((test) => test(row)))
    : rows
  const order = used(sorts)
  if (!order.length) return chosen
  return chosen
    .map((row) => ({ row, keys: order.map(({ column }) => keyOf(column, row.cells[column.id], people)) }))
    .sort((one, other) => {
      for (let index = 0; index < order.length; index++) {
        const [a, b] = [one.keys[index], other.keys[index]]
        if (a === b) continue
        if (a === undefined || b === undefined) return a === undefined ? 1 : -1
        const side = compare(a, b)
        if (side) return order[index]?.rule.descending ? -side : side
      }
      return 0
    })
    .map(({ row }) => row)
}

/** The cell of a search hit. Its line in the CSV is only a hint, as cells have line breaks and rows move. */
export function find(
  { columns, rows }: { columns: Column[]; rows: Row[] },
  { line = 0, words = [] }: { line?: number; words?: string[] },
) {
  const holder = (row: Row, word: string) => columns.find(({ id }) => row.cells[id]?.includes(word))
  const hinted = Math.max(0, Math.min(line - 2, rows.length - 1))
  const candidates = [...rows.slice(0, hinted + 1).reverse(), ...rows.slice(hinted + 1)]
  const row = candidates.find((each) => words.every((word) => holder(each, word))) ?? rows[hinted]
  const column = (row && words[0] && holder(row, words[0])) || columns[0]
  return row && column && { row: row.id, column: column.id }
}
