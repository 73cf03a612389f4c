import { useEffect, useRef, useState } from 'react'
import { setCell } from './edits'
import type { Column, Row } from './model'
import { useTable } from './scope'
import { editable, stored } from './values'

/**
 * Text that is being typed for a cell. It is saved when its field goes away for any reason, such as someone
 * deleting the row, which then comes back with this cell.
 */
export function useEntry(row: Row, column: Column, first?: string) {
  const { model, people, language, keep } = useTable()
  const [typed, setTyped] = useState(first)
  const unsaved = useRef(first)
  // The field hides whatever arrives once typing has begun.
  const seen = useRef(model.entries(row.id, column.id))
  const set = (text: string | undefined) => {
    if (unsaved.current === undefined) seen.current = model.entries(row.id, column.id)
    unsaved.current = text
    setTyped(text)
  }
  function save() {
    if (unsaved.current === undefined) return
    const [value = ''] = stored(column, [unsaved.current], people, language)
    set(undefined)
    keep([row.id])
    setCell(model, row.id, column.id, value, seen.current)
  }
  const latest = useRef(save)
  latest.current = save
  useEffect(() => {
    const leave = () => latest.current()
    addEventListener('pagehide', leave)
    return () => {
      removeEventListener('pagehide', leave)
      leave()
    }
  }, [])
  return {
    text: typed ?? editable(column, row.cells[column.id] ?? ''),
    isTyped: typed !== undefined,
    set,
    save,
  }
}
