import { useState } from 'react'
import { cx } from '../../ui/cx'
import { Loading } from '../../ui/Spinner'
import { useSize } from './useSize'
import { useZoom, ZoomBar } from './zoom'
import './viewers.css'

const MARGIN = 20

interface Props {
  src: string
  alt: string
  /** How far a small picture grows to fill the view. Only a drawing stays sharp above 1. */
  grow?: number
  /** Leaves out the chequered backdrop, for a picture that brings its own. */
  plain?: boolean
  onError?(): void
}

/** A picture that fills its container, with zoom and drag. */
export function Zoomable({ src, alt, grow = 1, plain, onError }: Props) {
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  const [natural, setNatural] = useState<{ width: number; height: number }>()
  const room = useSize(scroller)
  const fit = natural
    ? Math.min(grow, (room.width - 2 * MARGIN) / natural.width, (room.height - 2 * MARGIN) / natural.height)
    : 1
  const zoom = useZoom(scroller, Math.max(fit, 0.01), 16)
  return (
    <div className={cx('relative min-h-0 flex-1', !plain && 'bg-sunken')}>
      <section
        ref={setScroller}
        aria-label={alt}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled and zoomed by keyboard
        tabIndex={0}
        style={{ padding: MARGIN }}
        className={cx(
          'absolute inset-0 grid touch-pan-x touch-pan-y select-none overflow-auto -outline-offset-2',
          zoom.scale > fit && 'cursor-grab active:cursor-grabbing',
        )}
        onDoubleClick={({ clientX: x, clientY: y }) =>
          zoom.set(zoom.scale > fit ? null : Math.max(1, fit * 2), { x, y })
        }
        onPointerMove={({ pointerType, buttons, movementX, movementY }) => {
          if (pointerType === 'mouse' && buttons === 1) scroller?.scrollBy(-movementX, -movementY)
        }}
      >
        <img
          src={src}
          alt={alt}
          draggable={false}
          className={cx(
            'm-auto max-w-none',
            !plain && 'viewer-chequered shadow-card',
            !natural && 'invisible',
          )}
          style={natural && { width: natural.width * zoom.scale, height: natural.height * zoom.scale }}
          // An SVG may state no size at all.
          onLoad={({ currentTarget: { naturalWidth, naturalHeight } }) =>
            setNatural({ width: naturalWidth || 300, height: naturalHeight || 150 })
          }
          onError={onError}
        />
      </section>
      {natural ? <ZoomBar zoom={zoom} /> : <Loading />}
    </div>
  )
}
