import { Maximize2, Split } from 'lucide-react'
import { createContext, use } from 'react'
import type { RenderCellProps } from 'react-data-grid'
import type { Person } from '../api.generated'
import { colourOf } from '../canvas/editor/cursors'
import { CellEditor } from './CellEditor'
import type { Area } from './clipboard'
import type { Column, Row } from './model'
import { useTable } from './scope'
import { useStrings } from './strings'
import type { Spot } from './useSelection'
import { Value } from './Value'

export interface GridState {
  area?: Area
  editing?: Spot & { first?: string }
  /** Who else is on a cell, by row and column. */
  peers: Map<string, Person>
  canDrag: boolean
  onEdited(step?: [number, number]): void
}

export const GridScope = createContext<GridState>({ peers: new Map(), canDrag: false, onEdited() {} })

export const DRAGGED_ROW = 'application/x-plait-row'

export function GridCell({ row, column, x, y }: { row: Row; column: Column; x: number; y: number }) {
  const t = useStrings()
  const { area, editing, peers, onEdited } = use(GridScope)
  if (editing?.row === row.id && editing.column === column.id)
    return <CellEditor row={row} column={column} first={editing.first} onClose={onEdited} />
  const isArea = area && (area.top < area.bottom || area.left < area.right)
  const peer = peers.get(`${row.id}.${column.id}`)
  return (
    <>
      {isArea && y >= area.top && y <= area.bottom && x >= area.left && x <= area.right && (
        <span data-selected className="pointer-events-none absolute inset-0 bg-accent-soft" />
      )}
      {row.rivals?.[column.id] && (
        <Split role="img" aria-label={t.disputedCell} className="mr-1.5 size-3.5 shrink-0 text-warning" />
      )}
      <Value column={column} value={row.cells[column.id]} />
      {peer && (
        <span
          style={{ borderColor: colourOf(peer) }}
          className="pointer-events-none absolute inset-0 border-2"
        >
          <span
            style={{ background: colourOf(peer) }}
            className="absolute top-0 right-0 max-w-24 truncate rounded-bl px-1 text-[10px] text-white leading-3.5"
          >
            {peer.name}
          </span>
        </span>
      )}
    </>
  )
}

/** A row's number, which drags it and opens it. */
export function RowHandle({ row, rowIdx, tabIndex }: RenderCellProps<Row>) {
  const t = useStrings()
  const { openRow } = useTable()
  const { canDrag } = use(GridScope)
  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: Alt with an arrow moves a row from the keyboard */}
      <span
        draggable={canDrag}
        onDragStart={(event) => event.dataTransfer.setData(DRAGGED_ROW, row.id)}
        className="flex h-full flex-1 items-center text-faint text-xs [&[draggable=true]]:cursor-grab"
      >
        {rowIdx + 1}
      </span>
      <button
        type="button"
        tabIndex={tabIndex}
        aria-label={t.openRow}
        onClick={() => openRow(row.id)}
        className="-mr-1 grid size-5 touch:after:absolute touch:after:inset-0 shrink-0 place-items-center rounded text-muted opacity-0 touch:opacity-100 in-[.rdg-row:hover]:opacity-100 hover:bg-active focus-visible:opacity-100"
      >
        <Maximize2 aria-hidden className="size-3" />
      </button>
    </>
  )
}
