import { useRef } from 'react'

interface Props {
  label: string
  min: number
  max: number
  value: number
  onChange(value: number): void
}

/** A line between two panes that sets the width of the left one, by dragging or with the arrow keys. */
export function Resizer({ label, min, max, value, onChange }: Props) {
  const origin = useRef(0)
  const set = (width: number) => onChange(Math.round(Math.min(max, Math.max(min, width))))
  // The left pane can be narrower than `value` when the window is small.
  const shown = (line: Element) => line.previousElementSibling?.clientWidth ?? value
  return (
    // biome-ignore lint/a11y/useSemanticElements: an <hr> has no room for a wider handle
    <div
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuemin={min}
      aria-valuemax={max}
      aria-valuenow={value}
      className="relative z-10 w-px shrink-0 cursor-col-resize touch-none bg-line outline-none transition-colors after:absolute after:-inset-x-1 touch:after:-inset-x-3 after:inset-y-0 hover:bg-accent focus-visible:bg-accent focus-visible:ring-1 focus-visible:ring-accent"
      onPointerDown={(event) => {
        event.preventDefault()
        event.currentTarget.setPointerCapture(event.pointerId)
        origin.current = event.clientX - shown(event.currentTarget)
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId)) set(event.clientX - origin.current)
      }}
      onKeyDown={(event) => {
        const step = { ArrowLeft: -16, ArrowRight: 16 }[event.key]
        if (step) set(shown(event.currentTarget) + step)
      }}
    />
  )
}
