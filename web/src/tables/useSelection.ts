import { type RefObject, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react'
import type { DataGridHandle } from 'react-data-grid'
import type { Area } from './clipboard'
import type { Row } from './model'
import { useTable } from './scope'

/** By ids, so that it stays on its cell while others add, move and delete rows. */
export interface Spot {
  row: string
  column: string
}

export type Selection = ReturnType<typeof useSelection>

const clamp = (index: number, { length }: unknown[]) => Math.max(0, Math.min(index, length - 1))

/** The active cell and the area that reaches from it. The grid's first column holds the row numbers. */
export function useSelection(grid: RefObject<DataGridHandle | null>, rows: Row[]) {
  const { columns, replica } = useTable()
  const [{ active, far }, setEnds] = useState<{ active?: Spot; far?: Spot }>({})
  const wantsFocus = useRef(false)
  const { at, to, area } = useMemo(() => {
    const locate = (spot?: Spot) => {
      const y = spot ? rows.findIndex(({ id }) => id === spot.row) : -1
      const x = columns.findIndex(({ id }) => id === spot?.column)
      return x < 0 || y < 0 ? undefined : { x, y }
    }
    const at = locate(active)
    const to = locate(far) ?? at
    if (!at || !to) return {}
    const [top, bottom] = [Math.min(at.y, to.y), Math.max(at.y, to.y)]
    const area: Area = { top, bottom, left: Math.min(at.x, to.x), right: Math.max(at.x, to.x) }
    return { at, to, area }
  }, [rows, columns, active, far])

  const spotAt = (y: number, x: number): Spot | undefined => {
    const [row, column] = [rows[clamp(y, rows)], columns[clamp(x, columns)]]
    return row && column && { row: row.id, column: column.id }
  }
  const last = useRef(at)
  const syncing = useRef(false)
  useLayoutEffect(() => {
    const [before, element] = [last.current, grid.current?.element]
    last.current = at
    // Where its row is gone, the one that took its place is next.
    if (!at && active && before)
      return choose(spotAt(before.y, before.x), undefined, document.activeElement === document.body)
    if (!at || (!wantsFocus.current && at.x === before?.x && at.y === before.y)) return
    syncing.current = true
    const isEditing = !!document.activeElement?.closest('[data-editor]')
    const shouldFocus =
      wantsFocus.current || (!isEditing && !!element?.contains(document.activeElement) && !!before)
    grid.current?.setActivePosition({ rowIdx: at.y, idx: at.x + 1 }, { shouldFocus: wantsFocus.current })
    if (shouldFocus) cellAt(element, at)?.focus({ preventScroll: true })
    wantsFocus.current = syncing.current = false
  })
  useEffect(() => replica.announce({ cell: active ?? null }), [replica, active])
  useEffect(() => () => replica.announce(null), [replica])

  function choose(active: Spot | undefined, far?: Spot, focus = true) {
    wantsFocus.current = focus && !!active
    setEnds({ active, far })
  }

  return {
    active: at && active,
    at,
    area,
    spotAt,
    choose,
    focus: () => choose(active, far),
    /** The grid has moved its own active cell. */
    moved(spot: Spot | undefined) {
      if (!syncing.current) setEnds({ active: spot })
    },
    reach(spot: Spot | undefined) {
      if (spot?.row !== far?.row || spot?.column !== far?.column) setEnds({ active, far: spot })
    },
    extend(down: number, right: number) {
      if (!to) return
      const [y, x] = [clamp(to.y + down, rows), clamp(to.x + right, columns)]
      setEnds({ active, far: spotAt(y, x) })
      grid.current?.scrollToCell({ rowIdx: y, idx: x + 1 })
    },
    rows: area ? rows.slice(area.top, area.bottom + 1) : [],
    columns: area ? columns.slice(area.left, area.right + 1) : [],
  }
}

const cellAt = (grid: HTMLElement | null | undefined, { x, y }: { x: number; y: number }) =>
  grid?.querySelector<HTMLElement>(`[aria-rowindex="${y + 2}"] > [aria-colindex="${x + 2}"]`)
