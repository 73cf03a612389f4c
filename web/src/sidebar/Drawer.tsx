import { type ReactNode, useRef } from 'react'
import { useHistoryState } from 'wouter/use-browser-location'
import { Modal } from '../ui/Dialog'

const SWIPE = 60

/** The open drawer is an entry in the history, so the back gesture closes it, and so does going anywhere. */
export const openDrawer = () => history.pushState({ drawer: true }, '')

interface Props {
  label: string
  children(close: () => void): ReactNode
}

export function Drawer(props: Props) {
  return useHistoryState<{ drawer?: boolean } | null>()?.drawer ? <Open {...props} /> : null
}

function Open({ label, children }: Props) {
  const start = useRef({ x: 0, y: 0 })
  const closing = useRef(false)
  function close() {
    // Going back takes a moment, and a second step would leave the page.
    if (history.state?.drawer && !closing.current) history.back()
    closing.current = true
  }
  return (
    <Modal
      label={label}
      focusPanel
      onClose={close}
      className="inset-y-0 left-0 short:w-[calc(38rem+var(--safe-left))] w-80 max-w-[86vw] animate-slide"
    >
      <div
        className="h-full"
        onTouchStart={({ touches }) => {
          start.current = { x: touches[0]?.clientX ?? 0, y: touches[0]?.clientY ?? 0 }
        }}
        onTouchEnd={({ changedTouches, currentTarget, target }) => {
          const end = changedTouches[0]
          // React also brings the events of the sidebar's menus and dialogs here.
          if (!end || !currentTarget.contains(target as Node)) return
          const left = start.current.x - end.clientX
          if (left > SWIPE && left > 2 * Math.abs(start.current.y - end.clientY)) close()
        }}
      >
        {children(close)}
      </div>
    </Modal>
  )
}
