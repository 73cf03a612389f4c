import { type RefObject, useEffect, useEffectEvent } from 'react'
import { toast } from '../ui/toast'
import { copy, paste } from './clipboard'
import { deleteRows, LIMITS, moveRows, setCell } from './edits'
import type { Row } from './model'
import { offerUndo } from './offerUndo'
import { useTable } from './scope'
import { useStrings } from './strings'
import type { Selection } from './useSelection'

export type RowActions = ReturnType<typeof useRowActions>

/** What can be done to the selected cells and their rows, from the keyboard, a menu or the clipboard. */
export function useRowActions(
  frame: RefObject<HTMLElement | null>,
  rows: Row[],
  selection: Selection,
  sorted: boolean,
) {
  const t = useStrings()
  const { model, columns, people, editable, keep, addRow } = useTable()
  const { area } = selection
  const ids = () => selection.rows.map(({ id }) => id)

  function clear() {
    if (selection.rows.length * selection.columns.length > LIMITS.cellsAtOnce) return toast(t.tooMuch)
    model.change(() => {
      for (const row of selection.rows)
        for (const column of selection.columns) setCell(model, row.id, column.id, '')
    })
  }

  function pasteText(text: string) {
    if (!area) return
    const result = paste(model, text, { rows, area, people, columnName: t.column })
    if (typeof result === 'string') toast(t[result])
    else keep(result)
  }

  // Browsers disagree on where these events go while the focus is not in a field.
  const onClipboard = useEffectEvent((event: ClipboardEvent) => {
    const focused = document.activeElement
    if (!area || !frame.current?.contains(focused) || focused?.role !== 'gridcell') return
    event.preventDefault()
    if (event.type === 'copy' || event.type === 'cut')
      event.clipboardData?.setData('text/plain', copy(selection.rows, selection.columns))
    if (editable && event.type === 'cut') clear()
    if (editable && event.type === 'paste' && event.clipboardData?.types.includes('text/plain'))
      pasteText(event.clipboardData.getData('text/plain'))
  })
  useEffect(() => {
    const ended = new AbortController()
    // With no text selected, Safari sends these only if the event before each is cancelled.
    for (const type of ['copy', 'cut', 'paste', 'beforecopy', 'beforecut', 'beforepaste'])
      document.addEventListener(type, (event) => onClipboard(event as ClipboardEvent), {
        signal: ended.signal,
      })
    return () => ended.abort()
  }, [])

  return {
    clear,
    canMove: !sorted,
    /** Without a side, at the end. */
    add(side?: 'above' | 'below') {
      const before = area && side && rows[side === 'above' ? area.top : area.bottom + 1]?.id
      const [row, column] = [addRow({}, before), columns[side ? (selection.at?.x ?? 0) : 0]]
      if (row && column) selection.choose({ row, column: column.id })
    },
    move(down: number) {
      if (sorted) return toast(t.unsortFirst)
      if (!area || !rows[down < 0 ? area.top - 1 : area.bottom + 1]) return
      moveRows(model, ids(), rows[down < 0 ? area.top - 1 : area.bottom + 2]?.id)
    },
    remove() {
      const gone = ids()
      deleteRows(model, gone)
      offerUndo(model, t.deletedRows(gone.length))
    },
  }
}
