import { Square, SquareCheck, TriangleAlert } from 'lucide-react'
import { cx } from '../ui/cx'
import type { Column } from './model'
import { useTable } from './scope'
import { useStrings } from './strings'
import { fits, shown } from './values'

/** Evenly spread, whatever the number of choices. */
const GOLDEN_ANGLE = 137.5
const SHOWN_CHARACTERS = 300

/** A cell's content, on one line. */
export function Value({ column, value = '' }: { column: Column; value?: string }) {
  const t = useStrings()
  const { people, language } = useTable()
  if (!fits(column, value, people)) {
    return (
      <span title={t.misfit[column.type]} className="flex min-w-0 items-center gap-1.5 text-warning">
        <TriangleAlert role="img" aria-label={t.misfit[column.type]} className="size-3.5" />
        <span className="truncate">{value.slice(0, SHOWN_CHARACTERS)}</span>
      </span>
    )
  }
  if (column.type === 'checkbox') {
    const [Icon, label] = value === 'true' ? [SquareCheck, t.yes] : [Square, t.no]
    return (
      <Icon
        role="img"
        aria-label={label}
        data-tick
        className={value === 'true' ? 'text-accent' : 'text-faint'}
      />
    )
  }
  if (value && column.type === 'choice') {
    const background = `oklch(0.7 0.13 ${260 + GOLDEN_ANGLE * column.options.indexOf(value)} / 0.22)`
    return (
      <span style={{ background }} className="truncate rounded-md px-1.5 py-px">
        {value}
      </span>
    )
  }
  return (
    <span className={cx('truncate', column.type === 'number' && 'tabular-nums in-[.rdg-cell]:ml-auto')}>
      {shown(column, value.slice(0, SHOWN_CHARACTERS), language)}
    </span>
  )
}
