import { Plus, X } from 'lucide-react'
import { Button, IconButton } from '../ui/Button'
import { Input, Select } from '../ui/Input'
import type { Column, Filter, Settings } from './model'
import { useTable } from './scope'
import { needsValue } from './selecting'
import { useStrings } from './strings'

function operatorsOf({ type }: Column): Filter['operator'][] {
  if (type === 'text') return ['contains', 'is', 'isNot', 'empty', 'filled']
  if (type === 'checkbox') return ['is', 'misfit']
  const ordered = type === 'choice' || type === 'person' ? [] : (['gt', 'gte', 'lt', 'lte'] as const)
  return ['is', 'isNot', ...ordered, 'empty', 'filled', 'misfit']
}

export const filterOn = (column: Column): Filter => ({
  column: column.id,
  operator: operatorsOf(column)[0] ?? 'is',
  value: column.type === 'checkbox' ? 'true' : '',
})

function ColumnSelect({
  label,
  value,
  onChange,
}: {
  label: string
  value: string
  onChange(column: Column): void
}) {
  const t = useStrings()
  const { columns } = useTable()
  return (
    <Select
      aria-label={label}
      value={value}
      onChange={(event) => columns.filter(({ id }) => id === event.target.value).forEach(onChange)}
      className="w-40 max-w-[45%]"
    >
      {!columns.some(({ id }) => id === value) && <option value={value}>{t.goneColumn}</option>}
      {columns.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  )
}

function FilterValue({
  column,
  filter,
  onChange,
}: {
  column: Column
  filter: Filter
  onChange(filter: Filter): void
}) {
  const t = useStrings()
  const { people } = useTable()
  const { type } = column
  const control = {
    'aria-label': t.value,
    value: filter.value,
    onChange: (event: { target: { value: string } }) => onChange({ ...filter, value: event.target.value }),
  }
  const isDate = type === 'date' || type === 'datetime'
  const labels = type === 'checkbox' ? ['true', 'false'] : type === 'choice' ? column.options : people
  return (
    <>
      <Select
        aria-label={t.condition}
        value={filter.operator}
        onChange={(event) => onChange({ ...filter, operator: event.target.value as Filter['operator'] })}
        className="w-36"
      >
        {[...new Set([...operatorsOf(column), filter.operator])].map((operator) => (
          <option key={operator} value={operator}>
            {(isDate ? { ...t.operators, ...t.dateOperators } : t.operators)[operator]}
          </option>
        ))}
      </Select>
      {!needsValue(filter) ? null : type === 'checkbox' || type === 'choice' || type === 'person' ? (
        <Select {...control} className="w-40">
          {[...new Set([filter.value, ...labels])].map((label) => (
            <option key={label} value={label}>
              {type === 'checkbox' ? (label === 'true' ? t.yes : t.no) : label}
            </option>
          ))}
        </Select>
      ) : (
        <Input {...control} type={isDate ? 'date' : 'text'} maxLength={200} className="w-40!" />
      )}
      {type === 'datetime' && needsValue(filter) && <span className="text-faint text-xs">{column.zone}</span>}
    </>
  )
}

const LINE = 'flex flex-wrap items-center gap-1.5'

/** A view's filters, order and lanes, as a form above it. */
export function Rules({
  settings,
  isBoard,
  onChange,
}: {
  settings: Settings
  isBoard: boolean
  onChange(change: Partial<Settings>): void
}) {
  const t = useStrings()
  const { columns } = useTable()
  const { filters, sorts, group } = settings
  const [first] = columns
  const word = (text: string) => <span className="@md:w-24 w-full text-muted">{text}</span>
  return (
    <section
      aria-label={t.rules}
      className="grid max-h-[45%] shrink-0 grid-cols-1 gap-1.5 overflow-y-auto border-b px-4 py-2.5"
    >
      {isBoard && (
        <div className={LINE}>
          {word(t.groupBy)}
          <ColumnSelect label={t.groupBy} value={group} onChange={({ id }) => onChange({ group: id })} />
        </div>
      )}
      {filters.map((filter, index) => {
        const column = columns.find(({ id }) => id === filter.column)
        const replace = (next: Filter) => onChange({ filters: filters.with(index, next) })
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a rule has no identity but its place
          <fieldset key={index} aria-label={t.filter} className={LINE}>
            {word(index ? t.and : t.where)}
            <ColumnSelect
              label={t.column}
              value={filter.column}
              onChange={(next) => replace(filterOn(next))}
            />
            {column && <FilterValue column={column} filter={filter} onChange={replace} />}
            <IconButton
              size="sm"
              icon={X}
              label={t.removeRule}
              onClick={() => onChange({ filters: filters.toSpliced(index, 1) })}
            />
          </fieldset>
        )
      })}
      {sorts.map((sort, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: as above
        <fieldset key={index} aria-label={t.sort} className={LINE}>
          {word(index ? t.thenBy : t.sortBy)}
          <ColumnSelect
            label={t.column}
            value={sort.column}
            onChange={({ id }) => onChange({ sorts: sorts.with(index, { ...sort, column: id }) })}
          />
          <Select
            aria-label={t.direction}
            value={Number(!!sort.descending)}
            onChange={(event) =>
              onChange({ sorts: sorts.with(index, { ...sort, descending: event.target.value === '1' }) })
            }
            className="w-36"
          >
            <option value={0}>{t.ascending}</option>
            <option value={1}>{t.descending}</option>
          </Select>
          <IconButton
            size="sm"
            icon={X}
            label={t.removeRule}
            onClick={() => onChange({ sorts: sorts.toSpliced(index, 1) })}
          />
        </fieldset>
      ))}
      {first && (
        <div className="-ml-2.5 flex flex-wrap gap-1">
          <Button
            size="sm"
            variant="ghost"
            icon={Plus}
            onClick={() => onChange({ filters: [...filters, filterOn(first)] })}
          >
            {t.addFilter}
          </Button>
          <Button
            size="sm"
            variant="ghost"
            icon={Plus}
            onClick={() => onChange({ sorts: [...sorts, { column: first.id, descending: false }] })}
          >
            {t.addSort}
          </Button>
        </div>
      )}
    </section>
  )
}
