import { diffArrays } from 'diff'

export type Side = 'same' | 'removed' | 'added'

export interface Piece {
  side: Side
  text: string
}

export interface Row {
  side: Side | 'mixed'
  pieces: Piece[]
}

/** Past this, whatever is still to be compared shows as replaced whole. */
const BUDGET_MS = 600
/** Below this share of text in common, interleaved words are harder to read than one text after the other. */
const INTERLEAVED_FROM = 0.4
const TOKEN = /[\p{L}\p{M}\p{N}]+|./gsu

/** A stretch that is the same on both sides, or what stands there before and after. */
type Run = { same: string } | { before: string; after: string }

function runs(before: string[], after: string[], deadline: number): Run[] {
  const changes = diffArrays(before, after, { timeout: Math.max(1, deadline - Date.now()) })
  if (!changes) return [{ before: before.join(''), after: after.join('') }]
  const found: Run[] = []
  for (const [index, { added, removed, value }] of changes.entries()) {
    const text = value.join('')
    const last = found.at(-1)
    const open = last && 'before' in last ? last : undefined
    // A space between two changed words belongs to the change, which then reads as one phrase.
    const bridges = open && index < changes.length - 1 && /^[ ,.]{1,2}$/.test(text)
    if (!added && !removed && !bridges) {
      found.push({ same: text })
      continue
    }
    const run = open ?? { before: '', after: '' }
    if (!open) found.push(run)
    if (!added) run.before += text
    if (!removed) run.after += text
  }
  return found
}

function rowsOf(pieces: Piece[], side: Row['side']): Row[] {
  const rows: Row[] = [{ side, pieces: [] }]
  for (const piece of pieces) {
    for (const [index, text] of piece.text.split('\n').entries()) {
      if (index) rows.push({ side, pieces: [] })
      if (text) rows.at(-1)?.pieces.push({ side: piece.side, text })
    }
  }
  // Every line has its ending, so the last row is only what follows it.
  return rows.slice(0, -1)
}

function changedRows(before: string, after: string, prose: boolean, deadline: number): Row[] {
  const tokens = (text: string) => text.match(TOKEN) ?? []
  const words = before && after ? runs(tokens(before), tokens(after), deadline) : []
  const kept = words.reduce((sum, run) => sum + ('same' in run ? run.same.trim().length : 0), 0)
  if (!kept || kept < INTERLEAVED_FROM * Math.min(before.length, after.length)) {
    return [
      ...rowsOf([{ side: 'removed', text: before }], 'removed'),
      ...rowsOf([{ side: 'added', text: after }], 'added'),
    ]
  }
  const pieces = words.flatMap((run): Piece[] =>
    'same' in run
      ? [{ side: 'same', text: run.same }]
      : [
          { side: 'removed', text: run.before },
          { side: 'added', text: run.after },
        ],
  )
  // A change of line breaks alone would leave nothing marked.
  if (prose && pieces.some(({ side, text }) => side !== 'same' && text.trim())) return rowsOf(pieces, 'mixed')
  const without = (side: Side) => pieces.filter((piece) => piece.side !== side)
  return [...rowsOf(without('added'), 'removed'), ...rowsOf(without('removed'), 'added')]
}

function linesOf(text: string): string[] {
  const lines = text.replace(/^\ufeff/, '').split(/\r?\n/)
  return (lines.at(-1) ? lines : lines.slice(0, -1)).map((line) => `${line}\n`)
}

/** Both texts as one list of lines. Prose shows old and new words side by side; code shows old lines, then new. */
export function compare(before: string, after: string, prose: boolean): Row[] {
  const deadline = Date.now() + BUDGET_MS
  return runs(linesOf(before), linesOf(after), deadline).flatMap((run) =>
    'same' in run
      ? rowsOf([{ side: 'same', text: run.same }], 'same')
      : changedRows(run.before, run.after, prose, deadline),
  )
}

export function countWords(rows: Row[], side: Side): number {
  const pieces = rows.flatMap((row) => row.pieces.filter((piece) => piece.side === side))
  return pieces.reduce((sum, { text }) => sum + (text.match(/[\p{L}\p{M}\p{N}]+/gu)?.length ?? 0), 0)
}

/** Unchanged lines that are out of sight, named by the index of the first. */
export interface Fold {
  start: number
  count: number
}

const CONTEXT_LINES = 2

/** Folds away long stretches that did not change, except those whose start is in `opened`. */
export function folded(rows: Row[], opened: readonly number[]): (Row | Fold)[] {
  const shown: (Row | Fold)[][] = []
  for (let from = 0, to = 0; from < rows.length; from = to) {
    const same = rows[from]?.side === 'same'
    while (to < rows.length && (rows[to]?.side === 'same') === same) to++
    const start = from === 0 ? 0 : from + CONTEXT_LINES
    const end = to === rows.length ? to : to - CONTEXT_LINES
    if (!same || end - start < 4 || opened.includes(start)) shown.push(rows.slice(from, to))
    else shown.push(rows.slice(from, start), [{ start, count: end - start }], rows.slice(end, to))
  }
  return shown.flat()
}
