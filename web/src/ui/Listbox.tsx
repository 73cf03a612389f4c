import type { LucideIcon } from 'lucide-react'
import { type ComponentProps, type KeyboardEvent, useState } from 'react'

/** Whether a key belongs to an input method. Safari ends the composition before the Enter that confirms it. */
export const isComposing = (event: KeyboardEvent | globalThis.KeyboardEvent) =>
  ('nativeEvent' in event ? event.nativeEvent : event).isComposing || event.keyCode === 229

/** Picks from a list with the arrows and Enter while the focus stays in a field. A new `query` starts at the top. */
export function useChoice<T>(id: string, items: T[], query: string, choose: (item: T) => void) {
  const [moved, setMoved] = useState({ query, index: 0 })
  const active = moved.query === query ? Math.min(moved.index, Math.max(0, items.length - 1)) : 0
  const current = items[active]
  return {
    current,
    activeId: current === undefined ? undefined : `${id}-${active}`,
    onKeyDown(event: KeyboardEvent) {
      if (current === undefined || isComposing(event) || event.shiftKey) return
      const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key]
      if (step === undefined) return
      event.preventDefault()
      if (!step) return choose(current)
      const index = (active + step + items.length) % items.length
      setMoved({ query, index })
      document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: 'nearest' })
    },
    option: (index: number) => ({
      id: `${id}-${index}`,
      'aria-selected': index === active,
      onPointerMove: () => index === active || setMoved({ query, index }),
      onClick: () => choose(items[index] as T),
    }),
  }
}

export function Option({
  icon: Icon,
  note,
  children,
  ...props
}: ComponentProps<'div'> & { icon: LucideIcon; note?: string }) {
  return (
    <div
      role="option"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
      className="flex h-9 touch:h-11 cursor-pointer items-center gap-2.5 rounded-lg px-2.5 aria-selected:bg-hover"
      {...props}
    >
      <Icon aria-hidden className="text-muted" />
      <span className="flex-1 truncate">{children}</span>
      {note && <span className="max-w-3/5 truncate text-faint text-xs">{note}</span>}
    </div>
  )
}
