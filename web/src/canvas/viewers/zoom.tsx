import { Minus, Plus } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { flushSync } from 'react-dom'
import { Button, IconButton } from '../../ui/Button'
import { Tooltip } from '../../ui/Tooltip'
import { useStrings } from './strings'

const STEP = 1.25

interface Point {
  x: number
  y: number
}

export interface Zoom {
  scale: number
  /** Null goes back to fitting. */
  set(scale: number | null, around?: Point): void
}

function pinchOf({ touches: { 0: a, 1: b } }: TouchEvent) {
  if (!a || !b) return null
  const around = { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2 }
  return { around, span: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) }
}

/** Zooms the first child of a scrolling element by pinch, Ctrl+wheel and the keys + - 0. The browser does the panning. */
export function useZoom(scroller: HTMLElement | null, fit: number, most: number): Zoom {
  const [chosen, setChosen] = useState<number | null>(null)
  const scale = chosen ?? fit

  function set(next: number | null, around?: Point) {
    const content = scroller?.firstElementChild
    if (!scroller || !content) return
    const frame = scroller.getBoundingClientRect()
    const { x, y } = around ?? { x: frame.x + frame.width / 2, y: frame.y + frame.height / 2 }
    const before = content.getBoundingClientRect()
    flushSync(() => setChosen(next && Math.min(Math.max(most, fit), Math.max(Math.min(fit, 1) / 2, next))))
    const after = content.getBoundingClientRect()
    scroller.scrollBy(
      after.x + ((x - before.x) / before.width) * after.width - x,
      after.y + ((y - before.y) / before.height) * after.height - y,
    )
  }

  const by = useEffectEvent((factor: number | null, around?: Point) => set(factor && scale * factor, around))
  useEffect(() => {
    if (!scroller) return
    const ended = new AbortController()
    const on = <Type extends keyof HTMLElementEventMap>(
      type: Type,
      run: (event: HTMLElementEventMap[Type]) => void,
    ) => scroller.addEventListener(type, run, { signal: ended.signal, passive: false })
    let span = 0
    on('touchstart', (event) => {
      span = pinchOf(event)?.span ?? 0
    })
    on('touchmove', (event) => {
      const pinch = pinchOf(event)
      if (!pinch || !span) return
      if (event.cancelable) event.preventDefault()
      by(pinch.span / span, pinch.around)
      span = pinch.span
    })
    // A trackpad's pinch arrives as Ctrl+wheel.
    on('wheel', (event) => {
      if (!event.ctrlKey && !event.metaKey) return
      event.preventDefault()
      by(Math.exp(Math.max(-25, Math.min(25, -event.deltaY)) / 100), event)
    })
    on('keydown', ({ key, ctrlKey, metaKey }) => {
      const factor = { '+': STEP, '=': STEP, '-': 1 / STEP, '0': null }[key]
      if (factor !== undefined && !ctrlKey && !metaKey) by(factor)
    })
    return () => ended.abort()
  }, [scroller])

  return { scale, set }
}

export function ZoomBar({ zoom: { scale, set }, children }: { zoom: Zoom; children?: ReactNode }) {
  const t = useStrings()
  const percent = `${Math.round(scale * 100)}%`
  return (
    <fieldset
      aria-label={t.zoom}
      className="absolute right-4 bottom-4 z-10 flex items-center rounded-[10px] border bg-raised p-0.5 shadow-card"
    >
      {children}
      <IconButton size="sm" icon={Minus} label={t.zoomOut} keys="-" onClick={() => set(scale / STEP)} />
      <Tooltip label={t.fit} keys="0">
        <Button
          size="sm"
          variant="ghost"
          aria-label={`${percent}, ${t.fit}`}
          className="w-13 tabular-nums"
          onClick={() => set(null)}
        >
          {percent}
        </Button>
      </Tooltip>
      <IconButton size="sm" icon={Plus} label={t.zoomIn} keys="+" onClick={() => set(scale * STEP)} />
    </fieldset>
  )
}
