import { useState } from 'react'
import type { Budget, Share } from '../api.generated'
import { Button } from '../ui/Button'
import { cx } from '../ui/cx'
import { useStrings } from './strings'

export type Unit = 'cost' | 'tokens'

const FIRST_SHARES = 6
const NEARLY_SPENT = 0.9

const amount = (share: Share | undefined, unit: Unit) =>
  !share ? 0 : unit === 'cost' ? share.cost : share.input + share.output

function Bar({ fraction, warns }: { fraction: number; warns?: boolean }) {
  return (
    <div aria-hidden className="h-1.5 overflow-hidden rounded-full bg-active">
      <div
        className={cx('h-full rounded-full', warns ? 'bg-warning' : 'bg-accent')}
        style={{ width: `${100 * Math.min(1, fraction)}%` }}
      />
    </div>
  )
}

/** `month` is its first moment. The heading gives the figures of the day that is pointed at, or the largest. */
export function Days({ month, days, unit }: { month: Date; days: Share[]; unit: Unit }) {
  const t = useStrings()
  const [pointed, point] = useState<number>()
  const on = (day: number, ahead = 0) => Date.UTC(month.getUTCFullYear(), month.getUTCMonth() + ahead, day)
  const columns = Array.from({ length: new Date(on(0, 1)).getUTCDate() }, (_, index) => {
    const time = on(index + 1)
    const share = days.find((day) => Date.parse(day.key) === time)
    const value = amount(share, unit)
    const words = [t.format.day(time), t.format[unit](value), t.requestCount(share?.requests ?? 0)]
    return { time, value, label: words.join(' · ') }
  })
  const top = columns.reduce((a, b) => (b.value > a.value ? b : a))
  const shown = columns.find(({ time }) => time === pointed) ?? top
  return (
    <figure className="grid gap-3 rounded-xl border bg-raised p-4">
      <figcaption className="flex justify-between gap-3">
        <span className="font-medium">{t.byDay}</span>
        <span aria-hidden className="text-muted tabular-nums">
          {shown.label}
        </span>
      </figcaption>
      <ol
        className="mb-5 flex h-36 border-b"
        onPointerLeave={(event) => event.pointerType === 'mouse' && point(undefined)}
      >
        {columns.map((column, index) => (
          <li
            key={column.time}
            aria-label={column.label}
            className="relative flex min-w-0 flex-1 items-end justify-center px-px @xl:px-0.5"
            onPointerEnter={() => point(column.time)}
          >
            <div
              className={cx('w-full rounded-t-[3px] bg-accent', column !== shown && 'opacity-55')}
              style={{ height: column.value && `max(2px, ${(100 * column.value) / top.value}%)` }}
            />
            {index % 5 === 0 && (
              <span aria-hidden className="absolute top-full mt-1 text-faint text-xs">
                {index + 1}
              </span>
            )}
          </li>
        ))}
      </ol>
    </figure>
  )
}

export function Shares({ title, shares, unit }: { title: string; shares: Share[]; unit: Unit }) {
  const t = useStrings()
  const [all, setAll] = useState(false)
  const sorted = shares.toSorted((a, b) => amount(b, unit) - amount(a, unit))
  const most = amount(sorted[0], unit) || 1
  return (
    <figure aria-label={title} className="grid grid-cols-1 gap-3 rounded-xl border bg-raised p-4">
      <figcaption className="font-medium">{title}</figcaption>
      <ol className="grid grid-cols-1 gap-3">
        {sorted.slice(0, all ? undefined : FIRST_SHARES).map((share) => (
          <li key={share.key} className="grid grid-cols-1 gap-1">
            <div className="flex items-baseline gap-3">
              <span className="min-w-0 flex-1 truncate">
                {share.private ? t.privateProject(share.name) : share.name}
              </span>
              <span className="text-faint text-xs">{t.requestCount(share.requests)}</span>
              <span className="min-w-14 text-right tabular-nums">{t.format[unit](amount(share, unit))}</span>
            </div>
            <Bar fraction={amount(share, unit) / most} />
          </li>
        ))}
      </ol>
      {!all && sorted.length > FIRST_SHARES && (
        <Button size="sm" variant="ghost" onClick={() => setAll(true)}>
          {t.all(sorted.length)}
        </Button>
      )}
    </figure>
  )
}

export const hasLimit = (budget: Budget) => budget.cost_limit !== null || budget.token_limit !== null

/** How much of each of its limits is spent. */
export function Spent({ budget }: { budget: Budget }) {
  const t = useStrings()
  return (['cost', 'tokens'] as const).map((unit) => {
    const limit = unit === 'cost' ? budget.cost_limit : budget.token_limit
    if (limit === null) return null
    const fraction = limit ? budget[unit] / limit : 1
    return (
      <div key={unit} className="mt-1 grid gap-1 tabular-nums">
        {t.of[unit](t.format[unit](budget[unit]), t.format[unit](limit))}
        <Bar fraction={fraction} warns={fraction >= NEARLY_SPENT} />
      </div>
    )
  })
}
