import { type ReactElement, useEffect, useRef } from 'react'
import { VList, type VListHandle } from 'virtua'
import { cx } from '../ui/cx'

interface Props<T> {
  label: string
  items: T[]
  /** Up to this many are all on the page, where the browser can search and select them. */
  whole: number
  /** An item that must be on the page, which each new object brings there. */
  wanted?: { index: number }
  className?: string
  children(item: T, index: number): ReactElement
}

/** Scrolls through any number of items. */
export function LongList<T>({ label, items, whole, wanted, className, children }: Props<T>) {
  const list = useRef<VListHandle>(null)
  useEffect(() => {
    if (wanted) list.current?.scrollToIndex(wanted.index)
  }, [wanted])
  const shared = {
    'aria-label': label,
    tabIndex: 0,
    className: cx('min-h-0 flex-1 overflow-y-auto -outline-offset-2', className),
  }
  if (items.length <= whole) return <section {...shared}>{items.map(children)}</section>
  return (
    <VList {...shared} ref={list} role="region" data={items} style={{ height: '100dvh', flex: '1 1 auto' }}>
      {children}
    </VList>
  )
}
