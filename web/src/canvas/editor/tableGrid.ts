import type { Text } from '@codemirror/state'

export interface Cell {
  /** Offsets in the line. A cell runs from its opening pipe to the next one; the last also holds the closing pipe. */
  from: number
  to: number
}

export function pipesOf(row: string): number[] {
  return [...row.matchAll(/\\.|\|/g)].filter(([found]) => found === '|').map(({ index }) => index)
}

export function cellsOf(row: string): Cell[] {
  const [start, end] = [row.search(/[^\s>]/), row.trimEnd().length]
  const starts = [start, ...pipesOf(row).filter((at) => at > start && at < end - 1)]
  return starts.map((from, index) => ({ from, to: starts[index + 1] ?? end }))
}

/** Enough rows to judge the columns by, however long the table is. */
const SAMPLED_ROWS = 40

/** An inline style for each column: its share of the width, by the length of its content, and its alignment. */
export function columnStyles(doc: Text, firstLine: number, lastLine: number): string[] {
  const read = (number: number) => {
    const { text } = doc.line(number)
    return cellsOf(text).map(({ from, to }) =>
      text
        .slice(from, to)
        .replace(/\]\([^)]*\)|\|/g, '')
        .trim(),
    )
  }
  const rules = read(firstLine + 1)
  const rows = [read(firstLine)]
  for (let number = firstLine + 2; number <= Math.min(lastLine, firstLine + SAMPLED_ROWS); number++) {
    rows.push(read(number))
  }
  // Widths move in steps, so columns hold still while someone types in a cell.
  const weights = rules.map((_, column) => {
    const longest = Math.max(1, ...rows.map((row) => row[column]?.length ?? 0))
    return Math.min(Math.ceil(longest / 12), 3) + 0.5
  })
  const total = weights.reduce((sum, weight) => sum + weight, 0)
  return weights.map((weight, column) => {
    const rule = rules[column] ?? ''
    const align = !rule.endsWith(':') ? 'start' : rule.startsWith(':') ? 'center' : 'end'
    return `width:${Math.floor((weight / total) * 995) / 10}%;text-align:${align}`
  })
}
