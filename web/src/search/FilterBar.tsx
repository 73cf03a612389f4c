import { ChevronDown } from 'lucide-react'
import { cx } from '../ui/cx'
import { Segments } from '../ui/Segments'
import { type Filters, NO_FILTERS } from './filters'
import { useStrings } from './strings'

export function FilterBar({ value, onChange }: { value: Filters; onChange(value: Filters): void }) {
  const t = useStrings()
  return (
    <div className="flex shrink-0 flex-wrap items-center justify-between gap-1.5 border-b px-3 py-2 text-xs">
      <div className="max-sm:w-full">
        <Segments
          label={t.filters.kind}
          options={t.kind}
          value={value.kind}
          onChange={(kind) => onChange({ ...value, kind })}
        />
      </div>
      <div className="flex min-w-0 gap-0.5">
        {(['scope', 'author', 'time'] as const).map((name) => {
          const options: Record<string, string> = t[name]
          return (
            <span
              key={name}
              className={cx(
                'relative flex h-7 touch:h-9 min-w-0 items-center gap-1 rounded-lg px-2 font-medium outline-accent has-focus-visible:outline-2',
                value[name] === NO_FILTERS[name] ? 'text-muted hover:bg-hover' : 'bg-accent-soft text-accent',
              )}
            >
              <span aria-hidden className="truncate">
                {options[value[name]]}
              </span>
              <ChevronDown aria-hidden className="size-3!" />
              <select
                aria-label={t.filters[name]}
                value={value[name]}
                onChange={(event) => onChange({ ...value, [name]: event.target.value })}
                className="absolute inset-0 size-full cursor-pointer bg-raised text-ink opacity-0"
              >
                {Object.entries(options).map(([option, label]) => (
                  <option key={option} value={option}>
                    {label}
                  </option>
                ))}
              </select>
            </span>
          )
        })}
      </div>
    </div>
  )
}
