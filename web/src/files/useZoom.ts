import { type MouseEvent, type PointerEvent, useRef, useState, type WheelEvent } from 'react'

export const MAX_SCALE = 12
const SWIPE = 60
const FITTED = { scale: 1, x: 0, y: 0 }

interface Point {
  x: number
  y: number
}

const clamp = (value: number, low: number, high: number) => Math.min(high, Math.max(low, value))
const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y) || 1

/** Wheel, pinch, drag and double click on a stage that centres its one child. Unzoomed, a drag is a swipe. */
export function useZoom(onSwipe: (step: number) => void) {
  const ref = useRef<HTMLDivElement>(null)
  const [view, setView] = useState(FITTED)
  const pointers = useRef(new Map<number, Point>()).current
  const swipeFrom = useRef<Point>(null)

  /** Scales about a point, which stays where it is, and then shifts. No edge of the child comes loose. */
  function change(factor: number, about: Point = FITTED, shift: Point = FITTED) {
    const stage = ref.current
    const child = stage?.firstElementChild
    if (!stage || !child) return
    setView((last) => {
      const scale = clamp(last.scale * factor, 1, MAX_SCALE)
      const along = (axis: keyof Point, size: 'clientWidth' | 'clientHeight') => {
        const slack = Math.max(0, (child[size] * scale - stage[size]) / 2)
        return clamp(
          about[axis] + ((last[axis] - about[axis]) * scale) / last.scale + shift[axis],
          -slack,
          slack,
        )
      }
      return { scale, x: along('x', 'clientWidth'), y: along('y', 'clientHeight') }
    })
  }

  function pointOf(event: MouseEvent): Point {
    const { left, top, width, height } = event.currentTarget.getBoundingClientRect()
    return { x: event.clientX - left - width / 2, y: event.clientY - top - height / 2 }
  }

  const stage = {
    ref,
    onWheel: (event: WheelEvent) => change(Math.exp(-event.deltaY / 400), pointOf(event)),
    onDoubleClick: (event: MouseEvent) => (view.scale > 1 ? setView(FITTED) : change(2.5, pointOf(event))),
    onPointerDown(event: PointerEvent) {
      event.currentTarget.setPointerCapture(event.pointerId)
      pointers.set(event.pointerId, pointOf(event))
      swipeFrom.current = pointers.size === 1 && view.scale === 1 ? pointOf(event) : null
    },
    onPointerMove(event: PointerEvent) {
      const from = pointers.get(event.pointerId)
      if (!from) return
      const to = pointOf(event)
      const other = [...pointers.values()].find((point) => point !== from)
      pointers.set(event.pointerId, to)
      if (other) change(distance(to, other) / distance(from, other), other)
      else change(1, FITTED, { x: to.x - from.x, y: to.y - from.y })
    },
    onPointerUp(event: PointerEvent) {
      const travel = swipeFrom.current ? swipeFrom.current.x - pointOf(event).x : 0
      if (Math.abs(travel) > SWIPE) onSwipe(Math.sign(travel))
    },
    onLostPointerCapture: (event: PointerEvent) => pointers.delete(event.pointerId),
  }
  return {
    view,
    stage,
    by: (factor: number) => change(factor),
    pan: (x: number, y: number) => change(1, FITTED, { x, y }),
    reset: () => setView(FITTED),
  }
}
