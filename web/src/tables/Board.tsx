import { Ellipsis, Maximize2, Plus, Trash2 } from 'lucide-react'
import { type DragEvent, useMemo, useState } from 'react'
import { VList } from 'virtua'
import { IconButton } from '../ui/Button'
import { cx } from '../ui/cx'
import { Menu, MenuItem, MenuLabel, MenuSeparator } from '../ui/Menu'
import { deleteRows, moveRows, setCell } from './edits'
import { DRAGGED_ROW } from './GridCell'
import type { Column, Row } from './model'
import { offerUndo } from './offerUndo'
import { useTable } from './scope'
import { useStrings } from './strings'
import { Value } from './Value'
import { fits, shown } from './values'

const MAX_LANES = 50
const FIELDS_ON_CARD = 4

interface Lane {
  /** Null gathers the values that have no lane of their own. */
  value: string | null
  name: string
  rows: Row[]
}

interface Props {
  rows: Row[]
  group: Column
  sorted: boolean
}

export function Board({ rows, group, sorted }: Props) {
  const t = useStrings()
  const { model, people, language } = useTable()
  const lanes = useMemo(() => {
    const isTick = group.type === 'checkbox'
    const known = isTick
      ? ['false', 'true']
      : group.type === 'choice'
        ? group.options
        : group.type === 'person'
          ? people
          : []
    const byValue = new Map<string | null, Row[]>(
      [...known, ...(isTick ? [] : [''])].map((value) => [value, []]),
    )
    for (const row of rows) {
      const own = row.cells[group.id] || (isTick ? 'false' : '')
      const value = byValue.has(own) || byValue.size < MAX_LANES ? own : null
      if (!byValue.get(value)?.push(row)) byValue.set(value, [row])
    }
    const nameOf = (value: string | null) => {
      if (!value) return value === null ? t.otherValues : t.noValue
      if (!fits(group, value, people)) return value
      return isTick ? (value === 'true' ? t.yes : t.no) : shown(group, value, language)
    }
    return [...byValue].map(([value, rows]): Lane => ({ value, rows, name: nameOf(value) }))
  }, [rows, group, people, language, t])

  function move(row: string, { value }: Lane, before?: string) {
    if (value === null || !model.row(row)) return
    model.change(() => {
      setCell(model, row, group.id, value)
      if (before && !sorted) moveRows(model, [row], before)
    })
  }

  return (
    <div className="flex min-h-0 flex-1 gap-2.5 overflow-x-auto p-3">
      {lanes.map((lane) => (
        <LaneView key={JSON.stringify(lane.value)} {...{ lane, lanes, group, move }} />
      ))}
    </div>
  )
}

interface LaneProps {
  lane: Lane
  lanes: Lane[]
  group: Column
  move(row: string, to: Lane, before?: string): void
}

function LaneView(props: LaneProps) {
  const { lane, group, move } = props
  const t = useStrings()
  const { editable, language, addRow, openRow } = useTable()
  const [over, setOver] = useState(false)
  const takes = editable && lane.value !== null
  const accepts = (event: DragEvent) => takes && event.dataTransfer.types.includes(DRAGGED_ROW)
  function add() {
    const row = addRow({ [group.id]: lane.value ?? '' })
    if (row) openRow(row)
  }
  return (
    <section
      aria-label={lane.name}
      onDragOver={(event) => {
        if (accepts(event)) event.preventDefault()
        setOver(accepts(event))
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        setOver(false)
        if (!accepts(event)) return
        event.preventDefault()
        const before = (event.target as Element).closest<HTMLElement>('[data-row]')?.dataset.row
        move(event.dataTransfer.getData(DRAGGED_ROW), lane, before)
      }}
      className={cx('flex w-64 shrink-0 flex-col rounded-xl', over ? 'bg-accent-soft' : 'bg-sunken')}
    >
      <div className="flex h-10 shrink-0 items-center gap-2 pr-1.5 pl-3">
        <h3 className="flex min-w-0 font-medium">
          {lane.value && group.type !== 'checkbox' ? <Value column={group} value={lane.value} /> : lane.name}
        </h3>
        <span className="flex-1 text-faint text-xs tabular-nums">
          {lane.rows.length.toLocaleString(language)}
        </span>
        {takes && <IconButton size="sm" icon={Plus} label={t.addRow} onClick={add} />}
      </div>
      <VList data={lane.rows} className="min-h-0 flex-1">
        {(row) => <Card key={row.id} row={row} {...props} />}
      </VList>
    </section>
  )
}

function Card({ row, lane, lanes, group, move }: LaneProps & { row: Row }) {
  const t = useStrings()
  const { model, columns, editable, openRow } = useTable()
  const [title, ...others] = columns.filter((column) => column !== group)
  const fields = others.filter(({ id }) => row.cells[id]).slice(0, FIELDS_ON_CARD)
  function remove() {
    deleteRows(model, [row.id])
    offerUndo(model, t.deletedRows(1))
  }
  return (
    <article
      data-row={row.id}
      draggable={editable}
      onDragStart={(event) => event.dataTransfer.setData(DRAGGED_ROW, row.id)}
      className="px-1.5 pb-1.5"
    >
      <div className="relative grid grid-cols-1 gap-1 rounded-lg border bg-raised p-2.5 shadow-card hover:border-line-strong">
        <button
          type="button"
          onClick={() => openRow(row.id)}
          className="mr-6 flex text-left font-medium after:absolute after:inset-0"
        >
          {title && row.cells[title.id] ? (
            <Value column={title} value={row.cells[title.id]} />
          ) : (
            <span className="text-faint">{t.untitled}</span>
          )}
        </button>
        {fields.map((column) => (
          <p key={column.id} className="flex items-center gap-2 text-xs">
            <span className="w-20 shrink-0 truncate text-faint">{column.name}</span>
            <Value column={column} value={row.cells[column.id]} />
          </p>
        ))}
        {editable && (
          <Menu
            align="end"
            trigger={
              <IconButton
                size="sm"
                icon={Ellipsis}
                label={t.cardActions}
                className="absolute top-1.5 right-1"
              />
            }
          >
            <MenuItem icon={Maximize2} onSelect={() => openRow(row.id)}>
              {t.openRow}
            </MenuItem>
            <MenuItem icon={Trash2} danger onSelect={remove}>
              {t.deleteRows(1)}
            </MenuItem>
            <MenuSeparator />
            <MenuLabel>{t.moveTo}</MenuLabel>
            {lanes.map(
              (other) =>
                other.value !== null && (
                  <MenuItem key={other.value} checked={other === lane} onSelect={() => move(row.id, other)}>
                    {other.name}
                  </MenuItem>
                ),
            )}
          </Menu>
        )}
      </div>
    </article>
  )
}
