import { nameOf } from '../paths'
import type { Row } from './rows'

const PAGE = 10

/** The row that a key leads to from `index`, if it is a key that moves. A letter finds the next name with it. */
export function rowAfterKey(key: string, rows: Row[], index: number): number | undefined {
  const { level, open } = rows[index] as Row
  const last = rows.length - 1
  switch (key) {
    case 'ArrowDown':
      return Math.min(index + 1, last)
    case 'ArrowUp':
      return Math.max(index - 1, 0)
    case 'PageDown':
      return Math.min(index + PAGE, last)
    case 'PageUp':
      return Math.max(index - PAGE, 0)
    case 'Home':
      return 0
    case 'End':
      return last
    case 'ArrowRight':
      return open && (rows[index + 1]?.level ?? 0) > level ? index + 1 : index
    case 'ArrowLeft':
      return level > 1 ? rows.findLastIndex((row, at) => at < index && row.level < level) : index
  }
  if (!/^\S$/u.test(key)) return
  const starts = ({ file }: Row) =>
    nameOf(file?.path ?? '')
      .toLowerCase()
      .startsWith(key.toLowerCase())
  return [rows.findIndex((row, at) => at > index && starts(row)), rows.findIndex(starts)].find(
    (at) => at >= 0,
  )
}
