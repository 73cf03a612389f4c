import type { Table } from '../canvas/viewers/tables'
import type { Sought } from './sought'

const MOST_WORDS = 12

/** What is sought in a document, with its line counted in `shown(reading)`. A citation seeks that line's words. */
export function inShown(sought: Sought, reading: string, shown: (reading: string) => string): Sought {
  const lines = reading.split(/\r\n?|\n/).slice(0, sought.line)
  const cited = lines.findLast((line) => line.trim())?.match(/[\p{L}\p{N}]{3,}/gu) ?? []
  return {
    ...sought,
    line: shown(lines.join('\n')).split('\n').length,
    words: sought.words.length ? sought.words : cited.slice(0, MOST_WORDS),
  }
}

/** The index of the piece of a text that has a line. */
export function pieceAt(pieces: string[], line: number): number {
  let lines = 0
  const index = pieces.findIndex((piece) => {
    lines += piece.split('\n').length - 1
    return lines >= line
  })
  return index < 0 ? pieces.length - 1 : index
}

/** The sheet's cell that is sought. Row 0 is the header. */
export function cellOf({ header, rows }: Table, reading: string, { line, words }: Sought) {
  const written = reading.split('\n', line).at(-1)?.replaceAll('\\|', '|')
  const all = [header, ...rows]
  const row = all.findIndex((cells) => `| ${cells.join(' | ')} |` === written)
  const column = all[row]?.findIndex((cell) => words.some((word) => cell.includes(word))) ?? 0
  return row < 0 ? undefined : { row, column: Math.max(0, column) }
}
