/** Cells to and from spreadsheets, as tab-separated text. */

import Papa from 'papaparse'
import { addColumns, addRows, hasRoom, LIMITS, setCell } from './edits'
import { type Column, freeName, type Model, type Row } from './model'
import { editable, fits, stored } from './values'

/** Apostrophes are counted in, so that pasting takes off exactly what copying puts on. */
const COULD_BE_FORMULA = /^'*([\t\r]|\s*[-=+@＝＋－＠])/

/** A spreadsheet reads a cell that starts with an apostrophe as text. */
function copied(column: Column, value = ''): string {
  const isNumber = column.type === 'number' && fits(column, value, [])
  const text = !isNumber && COULD_BE_FORMULA.test(value) ? `'${value}` : editable(column, value)
  return /^"|[\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

export const copy = (rows: Row[], columns: Column[]) =>
  rows.map((row) => columns.map((column) => copied(column, row.cells[column.id])).join('\t')).join('\n')

export function parse(clipboard: string): string[][] {
  const text = clipboard.replace(/\r\n?/g, '\n').replace(/\n$/, '')
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: '\t', newline: '\n' })
  // Spreadsheets leave a quote alone in a cell that has no line break.
  const lines = errors.length || !text ? text.split('\n').map((line) => line.split('\t')) : data
  return lines.map((line) =>
    line.map((cell) => (cell[0] === "'" && COULD_BE_FORMULA.test(cell) ? cell.slice(1) : cell)),
  )
}

export interface Area {
  top: number
  left: number
  bottom: number
  right: number
}

/**
 * Pastes at an area's corner, and adds the rows and columns that it takes. A single value fills the area.
 * Returns the rows that it wrote, or why it did nothing.
 */
export function paste(
  model: Model,
  text: string,
  target: { rows: Row[]; area: Area; people: readonly string[]; columnName: string },
): string[] | 'tooMuch' | 'full' {
  const { area, people, columnName } = target
  if (text.length > LIMITS.charactersAtOnce) return 'tooMuch'
  const lines = parse(text)
  const widest = lines.reduce((most, line) => Math.max(most, line.length), 0)
  const fills = lines.length === 1 && widest === 1
  const [height, width] = fills
    ? [area.bottom - area.top + 1, area.right - area.left + 1]
    : [lines.length, widest]
  if (
    height * width > LIMITS.cellsAtOnce ||
    (fills && height * width * text.length > LIMITS.charactersAtOnce)
  )
    return 'tooMuch'
  if (lines.some((line) => line.some((cell) => cell.length > LIMITS.cellCharacters))) return 'tooMuch'
  const rows = target.rows.slice(area.top, area.top + height)
  const columns = model.get().columns.slice(area.left, area.left + width)
  if (!hasRoom(model, height - rows.length, width - columns.length)) return 'full'

  return model.change(() => {
    const names = model.get().columns.map(({ name }) => name)
    const added = Array.from({ length: width - columns.length }, () => {
      names.push(freeName(columnName, names))
      return { name: names.at(-1) }
    })
    const ids = [...columns.map(({ id }) => id), ...addColumns(model, added)]
    const fresh: Record<string, string>[] = Array.from({ length: height - rows.length }, () => ({}))
    for (const [x, id] of ids.entries()) {
      const column = columns[x]
      const texts = Array.from({ length: height }, (_, y) => (fills ? lines[0]?.[0] : lines[y]?.[x]) ?? '')
      for (const [y, value] of (column ? stored(column, texts, people) : texts).entries()) {
        const row = rows[y]
        if (row) setCell(model, row.id, id, value)
        else Object.assign(fresh[y - rows.length] ?? {}, { [id]: value })
      }
    }
    return [...rows.map(({ id }) => id), ...addRows(model, fresh)]
  })
}
