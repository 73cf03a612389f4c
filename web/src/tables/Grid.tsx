import { Plus } from 'lucide-react'
import { type DragEvent, useEffect, useMemo, useRef, useState } from 'react'
import {
  type CellKeyboardEvent,
  type CellMouseArgs,
  type ColumnWidths,
  DataGrid,
  type DataGridHandle,
  type Column as GridColumn,
} from 'react-data-grid'
import { useSought } from '../search/sought'
import { useLive } from '../sync/live'
import { IconButton } from '../ui/Button'
import { touch } from '../ui/media'
import { ColumnHeader } from './ColumnHeader'
import { describeColumn, moveColumn, moveRows, setCell } from './edits'
import { DRAGGED_ROW, GridCell, GridScope, type GridState, RowHandle } from './GridCell'
import { GridFooter } from './GridFooter'
import type { Column, Row, Sort } from './model'
import { useTable } from './scope'
import { find } from './selecting'
import { useStrings } from './strings'
import { useRowActions } from './useRowActions'
import { useSelection } from './useSelection'
import { fits } from './values'
import 'react-data-grid/lib/styles.css'
import './grid.css'

const WIDTHS = { text: 190, number: 130, date: 140, datetime: 200, checkbox: 110, choice: 150, person: 150 }
const STEPS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
}
/** Left to the grid, along with arrows outside the cells. Its own editor goes by row number, so it is never opened. */
const GRID_KEYS = ['Tab', 'Home', 'End', 'PageUp', 'PageDown']
const TO_THE_EDGE = 1e6
const keyOf = (row: Row) => row.id

interface Props {
  label: string
  rows: Row[]
  sorts: Sort[]
  onSort(sort: Sort): void
  onFilter(column: Column): void
}

export function Grid({ label, rows, sorts, onSort, onFilter }: Props) {
  const t = useStrings()
  const { model, replica, columns, people, editable, keep, openRow, openColumn } = useTable()
  const grid = useRef<DataGridHandle>(null)
  const frame = useRef<HTMLDivElement>(null)
  const selection = useSelection(grid, rows)
  const sorted = sorts.some((sort) => columns.some(({ id }) => id === sort.column))
  const actions = useRowActions(frame, rows, selection, sorted)
  const [editing, setEditing] = useState<GridState['editing']>()
  const [menuOpen, setMenuOpen] = useState(false)
  const [ownWidths, setOwnWidths] = useState<ColumnWidths>(new Map())
  const press = useRef({ wasActive: false, dragging: false })
  const isTouch = useLive(touch)
  const present = useLive(replica.peers)
  const digits = String(rows.length).length

  const gridColumns = useMemo((): GridColumn<Row>[] => {
    const handle = {
      key: '#',
      name: <span className="sr-only">{t.row}</span>,
      width: 42 + 7 * digits,
      frozen: true,
    }
    const add = ({ tabIndex }: { tabIndex: number }) => (
      <IconButton
        size="sm"
        icon={Plus}
        label={t.addColumn}
        tabIndex={tabIndex}
        onClick={() => openColumn()}
      />
    )
    return [
      { ...handle, renderCell: (props) => <RowHandle {...props} /> },
      ...columns.map(
        (column, x): GridColumn<Row> => ({
          key: column.id,
          name: column.name,
          width: column.width ?? WIDTHS[column.type],
          minWidth: 60,
          maxWidth: 900,
          resizable: true,
          draggable: editable,
          // Without one, it tells screen readers that the cell is read-only.
          renderEditCell: editable ? () => null : undefined,
          renderCell: ({ row, rowIdx }) => <GridCell row={row} column={column} x={x} y={rowIdx} />,
          renderHeaderCell: ({ tabIndex }) => (
            <ColumnHeader
              {...{ column, tabIndex, onSort, onFilter }}
              sort={sorts.find((it) => it.column === column.id)}
            />
          ),
        }),
      ),
      ...(editable ? [{ key: '+', name: '', width: 50, renderHeaderCell: add, cellClass: 'rdg-spare' }] : []),
    ]
  }, [t, columns, editable, digits, sorts, onSort, onFilter, openColumn])

  const sought = useSought(replica.id.replace('file:', ''))
  // biome-ignore lint/correctness/useExhaustiveDependencies: each search hit is shown once
  useEffect(() => {
    const spot = sought && find(model.get(), sought)
    if (!spot) return
    keep([spot.row])
    selection.choose(spot)
  }, [sought])

  const { at, area, active } = selection
  const state: GridState = {
    area,
    editing,
    canDrag: editable && !sorted,
    peers: new Map(
      present.flatMap(({ person, state }) => {
        const { row, column } = Object(Object(state).cell)
        return typeof row === 'string' && typeof column === 'string'
          ? [[`${row}.${column}`, person] as const]
          : []
      }),
    ),
    onEdited(step) {
      setEditing(undefined)
      if (step && at) selection.choose(selection.spotAt(at.y + step[0], at.x + step[1]))
    },
  }

  function edit(first?: string) {
    const [row, column] = [at && rows[at.y], at && columns[at.x]]
    if (!row || !column) return
    const value = row.cells[column.id] ?? ''
    if (!editable) return first === undefined && openRow(row.id)
    if (column.type !== 'checkbox' || !fits(column, value, people))
      return setEditing({ row: row.id, column: column.id, first })
    keep([row.id])
    if (!first?.trim()) setCell(model, row.id, column.id, String(value !== 'true'))
  }

  function onKey(event: CellKeyboardEvent) {
    const { key, shiftKey, altKey } = event
    const [step, command] = [STEPS[key], event.ctrlKey || event.metaKey]
    const reach = command ? TO_THE_EDGE : 1
    const isTyping = [...key].length === 1 && (!command || event.getModifierState('AltGraph'))
    if (!GRID_KEYS.includes(key) && !step) event.preventGridDefault()
    if (!at || !active) return
    if (step?.[0] && altKey && editable) actions.move(step[0])
    else if (step && shiftKey) selection.extend(step[0] * reach, step[1] * reach)
    else if (step) selection.choose(selection.spotAt(at.y + step[0] * reach, at.x + step[1] * reach))
    else if (command && event.code === 'KeyA')
      selection.choose(selection.spotAt(0, 0), selection.spotAt(TO_THE_EDGE, TO_THE_EDGE))
    else if (key === 'Enter' && command) openRow(active.row)
    else if (key === 'Enter' && shiftKey && editable) actions.add('below')
    else if (key === 'Enter' || key === 'F2') edit()
    else if ((key === 'Delete' || key === 'Backspace') && editable) actions.clear()
    else if (key === 'Tab' && !shiftKey && at.x === columns.length - 1 && rows[at.y + 1])
      selection.choose(selection.spotAt(at.y + 1, 0))
    else if (isTyping) edit(key)
    // A dead key or an input method goes on in the field that opens.
    else return (key === 'Dead' || key === 'Process') && edit('')
    event.preventDefault()
    event.preventGridDefault()
  }

  const spotOf = ({ row, column }: CellMouseArgs<Row>) => ({ row: row.id, column: column.key })
  const isData = (idx: number) => idx > 0 && idx <= columns.length
  function placeOf({ target }: { target: EventTarget }) {
    const cell = (target as Element).closest('[role=gridcell]')
    const y = Number(cell?.parentElement?.ariaRowIndex) - 2
    return cell ? { cell, y, x: Number(cell.ariaColIndex) - 2 } : undefined
  }
  const isRowDrag = (event: DragEvent) => state.canDrag && event.dataTransfer.types.includes(DRAGGED_ROW)
  function onDrop(event: DragEvent) {
    const [place, id] = [placeOf(event), event.dataTransfer.getData(DRAGGED_ROW)]
    if (!place || !isRowDrag(event) || !model.row(id)) return
    event.preventDefault()
    const isDownwards = rows.findIndex((row) => row.id === id) < place.y
    moveRows(model, [id], rows[place.y + Number(isDownwards)]?.id)
  }

  return (
    <GridScope value={state}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the grid inside has keys for all of these */}
      <div
        ref={frame}
        className="flex min-h-0 flex-1 flex-col"
        onMouseMove={(event) => {
          press.current.dragging &&= event.buttons === 1
          const place = press.current.dragging && placeOf(event)
          if (place) selection.reach(selection.spotAt(place.y, place.x))
        }}
        onDragOver={(event) => isRowDrag(event) && event.preventDefault()}
        onDrop={onDrop}
      >
        <DataGrid
          ref={grid}
          aria-label={label}
          className="table-grid"
          columns={gridColumns}
          rows={rows}
          rowKeyGetter={keyOf}
          rowHeight={isTouch ? 40 : 32}
          columnWidths={ownWidths}
          onColumnWidthsChange={(widths) => {
            if (!editable) return setOwnWidths(widths)
            for (const [id, { type, width }] of widths)
              if (type === 'resized') describeColumn(model, id, { width: String(Math.round(width)) })
          }}
          onColumnsReorder={(moved, target) => {
            const [from = 0, to = 0] = [moved, target].map((key) => columns.findIndex(({ id }) => id === key))
            moveColumn(model, moved, columns[to + Number(from < to)]?.id)
          }}
          onActivePositionChange={({ row, column }) =>
            selection.moved(
              row && column && isData(column.idx) ? { row: row.id, column: column.key } : undefined,
            )
          }
          onCellKeyDown={(_, event) => onKey(event)}
          onCellMouseDown={(args, event) => {
            const { rowIdx: y, column } = args
            const isInArea =
              area &&
              y >= area.top &&
              y <= area.bottom &&
              column.idx > area.left &&
              column.idx <= area.right + 1
            const wasActive = at?.y === y && at.x === column.idx - 1
            press.current = { wasActive, dragging: event.button === 0 && isData(column.idx) }
            event.preventGridDefault()
            if (event.shiftKey || event.button) event.preventDefault()
            if (event.shiftKey && active)
              selection.reach(selection.spotAt(y, column.idx ? column.idx - 1 : TO_THE_EDGE))
            else if (event.button && isInArea) return
            else if (isData(column.idx)) selection.choose(spotOf(args))
            else selection.choose(selection.spotAt(y, 0), selection.spotAt(y, TO_THE_EDGE), false)
          }}
          onCellClick={({ column }, event) => {
            const onTick = !!(event.target as Element).closest('[data-tick]')
            if (!isData(column.idx)) (event.target as Element).closest('button') || selection.focus()
            else if (
              !event.shiftKey &&
              !editing &&
              ((onTick && editable) || (isTouch && press.current.wasActive))
            )
              edit()
          }}
          onCellDoubleClick={({ column }, event) => {
            event.preventGridDefault()
            if (isData(column.idx) && !(event.target as Element).closest('[data-tick]')) edit()
          }}
          onCellContextMenu={(_, event) => {
            if (editing) return
            event.preventDefault()
            setMenuOpen(true)
          }}
          renderers={{
            noRowsFallback: (
              <p className="sticky left-0 col-span-full w-fit px-4 py-6 text-muted">
                {model.get().rows.length ? t.noMatches : t.noRows}
              </p>
            ),
          }}
        />
      </div>
      <GridFooter
        shown={rows.length}
        selection={selection}
        actions={actions}
        menu={{ open: menuOpen, onOpenChange: setMenuOpen }}
      />
    </GridScope>
  )
}
