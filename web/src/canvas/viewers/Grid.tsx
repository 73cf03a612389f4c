import { type KeyboardEvent, useEffect, useId, useMemo, useState } from 'react'
import { cx } from '../../ui/cx'
import { useStrings } from './strings'
import type { Table } from './tables'
import { useSize } from './useSize'

const ROW = 32
const SPARE_ROWS = 12
const SAMPLED_ROWS = 200
/** Browsers cap an element's height, Firefox at about 17 million pixels. */
const MOST_ROWS = 500_000
const NUMBER = /^[-+−(]?\p{Sc}?\s?\d[\d\s.,]*(?:[%)]|\p{Sc})?$/u
const CELL = 'absolute top-0 h-full truncate border-r border-b px-2.5 leading-[31px]'

const between = (value: number, most: number) => Math.max(0, Math.min(value, most))

function layOut({ header, rows }: Table) {
  const count = rows.reduce((most, row) => Math.max(most, row.length), header.length)
  const sample = rows.slice(0, SAMPLED_ROWS)
  const gutter = 24 + 8 * String(rows.length).length
  let right = gutter
  const columns = Array.from({ length: count }, (_, index) => {
    const cells = sample.flatMap((row) => row[index] || [])
    const longest = Math.max((header[index]?.length ?? 0) + 1, ...cells.map((cell) => cell.length))
    const [left, width] = [right, Math.min(320, Math.max(72, longest * 8 + 24))]
    right += width
    return {
      index,
      left,
      width,
      numeric: cells.filter((cell) => NUMBER.test(cell)).length > cells.length * 0.8,
    }
  })
  return { columns, gutter, width: right }
}

interface Props {
  name: string
  table: Table
  warning?: string
  /** A cell to go to. */
  wanted?: { row: number; column: number }
}

/** Only the cells in view are on the page. Row 0 is the header. */
export function Grid({ name, table, warning, wanted }: Props) {
  const t = useStrings()
  const id = useId()
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  const [scroll, setScroll] = useState({ top: 0, left: 0 })
  const [active, setActive] = useState<{ row: number; column: number }>()
  const room = useSize(scroller)
  const { columns, gutter, width } = useMemo(() => layOut(table), [table])
  const last = Math.min(table.rows.length, MOST_ROWS)
  const cellsOf = (row: number) => (row ? table.rows[row - 1] : table.header) ?? []

  const first = Math.max(1, Math.floor(scroll.top / ROW) - SPARE_ROWS)
  const count = between(Math.ceil(room.height / ROW) + 2 * SPARE_ROWS, last + 1 - first)
  const rows = [0, ...Array.from({ length: count }, (_, offset) => first + offset)]
  const inView = columns.filter(
    ({ left }) => left > scroll.left - 640 && left < scroll.left + room.width + 320,
  )

  useEffect(() => {
    if (!wanted) return
    setActive(wanted)
    scroller?.scrollTo((columns[wanted.column]?.left ?? 0) - gutter - 80, (wanted.row - 4) * ROW)
  }, [wanted, scroller, columns, gutter])

  function onKeyDown(event: KeyboardEvent) {
    const page = Math.floor(room.height / ROW) - 2
    const far = event.ctrlKey || event.metaKey ? last : 0
    const moves: Record<string, [number, number]> = {
      ArrowUp: [-far || -1, 0],
      ArrowDown: [far || 1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      Home: [-far, -columns.length],
      End: [far, columns.length],
    }
    const move = moves[event.key]
    if (!move) return
    event.preventDefault()
    const row = between((active?.row ?? 0) + move[0], last)
    const column = columns[between((active?.column ?? 0) + move[1], columns.length - 1)]
    if (!column || !scroller) return
    setActive({ row, column: column.index })
    scroller.scrollTo(
      Math.min(column.left - gutter, Math.max(scroller.scrollLeft, column.left + column.width - room.width)),
      Math.min((row - 1) * ROW, Math.max(scroller.scrollTop, (row + 1) * ROW - room.height)),
    )
  }

  const value = active && cellsOf(active.row)[active.column]
  return (
    <>
      {table.titles.length > 0 && (
        <p className="max-h-28 shrink-0 overflow-y-auto whitespace-pre-line border-b px-4 py-2.5 text-muted first-line:font-semibold first-line:text-ink">
          {table.titles.join('\n')}
        </p>
      )}
      {/* biome-ignore-start lint/a11y: rows are placed by position, which a table cannot do; the grid holds the focus for its cells */}
      <div
        ref={setScroller}
        role="grid"
        aria-label={name}
        aria-readonly
        aria-rowcount={last + 1}
        aria-colcount={columns.length + 1}
        aria-activedescendant={active && id}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget }) =>
          setScroll({ top: currentTarget.scrollTop, left: currentTarget.scrollLeft })
        }
        onCopy={(event) => {
          if (value === undefined || !getSelection()?.isCollapsed) return
          event.preventDefault()
          event.clipboardData.setData('text/plain', value)
        }}
        className={cx(
          'isolate min-h-0 flex-1 overflow-auto tabular-nums -outline-offset-2',
          active && 'outline-none',
        )}
      >
        <div role="rowgroup" className="relative min-w-full" style={{ width, height: (last + 1) * ROW }}>
          {rows.map((row) => (
            <div
              key={row}
              role="row"
              aria-rowindex={row + 1}
              style={{ top: row * ROW, height: ROW }}
              className={cx(
                'w-full shadow-[inset_0_-1px_var(--color-line)]',
                row ? 'absolute hover:bg-hover' : 'sticky z-20 bg-sunken font-semibold',
              )}
            >
              <div
                role={row ? 'rowheader' : 'columnheader'}
                aria-label={row ? undefined : t.rowNumber}
                aria-colindex={1}
                style={{ width: gutter }}
                className="sticky left-0 z-10 h-full select-none border-r border-b bg-sunken pr-2.5 text-right text-faint text-xs leading-[31px]"
              >
                {row || ''}
              </div>
              {inView.map(({ index, left, width, numeric }) => {
                const isActive = active?.row === row && active.column === index
                return (
                  <div
                    key={index}
                    id={isActive ? id : undefined}
                    role={row ? 'gridcell' : 'columnheader'}
                    aria-colindex={index + 2}
                    style={{ left, width }}
                    onClick={() => setActive({ row, column: index })}
                    className={cx(
                      CELL,
                      numeric && 'text-right',
                      isActive && 'bg-accent-soft outline-2 outline-accent -outline-offset-2',
                    )}
                  >
                    {cellsOf(row)[index]?.slice(0, 300)}
                  </div>
                )
              })}
            </div>
          ))}
        </div>
      </div>
      {/* biome-ignore-end lint/a11y: as above */}
      <div className="flex max-h-32 shrink-0 flex-wrap justify-between gap-x-4 overflow-y-auto border-t px-4 py-1.5 text-xs">
        <output className="wrap-anywhere min-w-0 whitespace-pre-wrap" aria-live="off">
          {value}
        </output>
        {warning && <span className="text-warning">{warning}</span>}
        <span className="ml-auto text-faint">
          {t.shape(table.rows.length, columns.length)}
          {table.rows.length > last && ` · ${t.firstRows(last)}`}
        </span>
      </div>
    </>
  )
}
