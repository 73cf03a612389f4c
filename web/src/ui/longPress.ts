export interface Point {
  x: number
  y: number
}

const HOLD_MS = 450
/** A finger that moves further is scrolling. */
const SLOP = 10
/** These keep the system's own long press. */
const NATIVE = 'input, textarea, article :is(a, img), [data-selecting]'

/** Calls `pressed` when a finger rests on an element, until the returned function is called. iOS has no event for it. */
export function onLongPress(element: HTMLElement, pressed: (at: Point) => void) {
  const life = new AbortController()
  let press: (Point & { timer: number; done?: boolean }) | undefined
  const on = <Name extends keyof HTMLElementEventMap>(
    name: Name,
    listener: (event: HTMLElementEventMap[Name]) => void,
  ) => element.addEventListener(name, listener, { signal: life.signal })
  const stop = () => clearTimeout(press?.timer)

  on('pointerdown', ({ pointerType, isPrimary, target, clientX: x, clientY: y }) => {
    stop()
    press = undefined
    if (pointerType === 'mouse' || !isPrimary || (target as Element).closest(NATIVE)) return
    const timer = window.setTimeout(() => {
      press = { x, y, timer, done: true }
      pressed({ x, y })
    }, HOLD_MS)
    press = { x, y, timer }
  })
  on('pointermove', ({ clientX, clientY }) => {
    if (press && Math.hypot(clientX - press.x, clientY - press.y) > SLOP) stop()
  })
  on('pointerup', stop)
  on('pointercancel', stop)
  on('touchcancel', () => {
    press = undefined
  })
  // Lifting the finger would otherwise click what it rested on.
  on('touchend', (event) => {
    if (press?.done && event.cancelable) event.preventDefault()
    press = undefined
  })
  // The system starts these on the same press.
  for (const name of ['contextmenu', 'dragstart'] as const) {
    on(name, (event) => {
      if (!press) return
      event.preventDefault()
      event.stopPropagation()
    })
  }

  element.dataset.pressable = ''
  return () => {
    stop()
    life.abort()
    delete element.dataset.pressable
  }
}

/** Selects the text within an element that takes long presses, and leaves it to the system while that lasts. */
export function selectText(element: HTMLElement, text: Element) {
  element.dataset.selecting = ''
  getSelection()?.selectAllChildren(text)
  const life = new AbortController()
  const end = () => {
    if (!getSelection()?.isCollapsed) return
    life.abort()
    delete element.dataset.selecting
  }
  document.addEventListener('selectionchange', end, { signal: life.signal })
}
