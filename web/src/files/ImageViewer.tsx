import { ChevronLeft, ChevronRight, Download, X, ZoomIn, ZoomOut } from 'lucide-react'
import { type KeyboardEvent, useState } from 'react'
import { useCommon } from '../i18n/common'
import { IconButton } from '../ui/Button'
import { cx } from '../ui/cx'
import { Modal } from '../ui/Dialog'
import { saveAs } from './content'
import { useStrings } from './strings'
import { MAX_SCALE, useZoom } from './useZoom'

export interface Shown {
  src: string
  name: string
}

const STEP = 1.5
const PAN = 80
const SIDE = 'absolute top-1/2 size-10! -translate-y-1/2 rounded-full! aria-disabled:opacity-0'

export function ImageViewer({ images, first, onClose }: { images: Shown[]; first: number; onClose(): void }) {
  const t = useStrings()
  const common = useCommon()
  const [index, setIndex] = useState(first)
  const [broken, setBroken] = useState<string>()
  const { src, name } = images[index] as Shown
  const zoom = useZoom(turn)
  const { scale, x, y } = zoom.view

  function turn(step: number) {
    if (!images[index + step]) return
    setIndex(index + step)
    zoom.reset()
  }

  function onKeyDown(event: KeyboardEvent) {
    const act = {
      ArrowLeft: () => (scale > 1 ? zoom.pan(PAN, 0) : turn(-1)),
      ArrowRight: () => (scale > 1 ? zoom.pan(-PAN, 0) : turn(1)),
      ArrowUp: () => zoom.pan(0, PAN),
      ArrowDown: () => zoom.pan(0, -PAN),
      '+': () => zoom.by(STEP),
      '=': () => zoom.by(STEP),
      '-': () => zoom.by(1 / STEP),
      '0': zoom.reset,
    }[event.key]
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    act()
  }

  // The buttons are never `disabled`, which would drop the focus and with it the keys.
  return (
    <Modal
      label={t.viewer}
      onClose={onClose}
      onKeyDown={onKeyDown}
      focusPanel
      className="inset-0 flex animate-appear flex-col bg-side"
    >
      <header className="flex h-12 shrink-0 items-center gap-1 pr-2 pl-4">
        <p aria-live="polite" className="flex min-w-0 flex-1 gap-3">
          <span className="truncate font-medium">{name}</span>
          {images.length > 1 && (
            <span className="shrink-0 text-faint tabular-nums">{t.position(index + 1, images.length)}</span>
          )}
        </p>
        <IconButton
          icon={ZoomOut}
          label={t.zoomOut}
          keys="−"
          aria-disabled={scale === 1}
          className="aria-disabled:opacity-45"
          onClick={() => zoom.by(1 / STEP)}
        />
        <span className="w-11 text-center text-muted text-xs tabular-nums max-sm:sr-only">
          {Math.round(scale * 100)}%
        </span>
        <IconButton
          icon={ZoomIn}
          label={t.zoomIn}
          keys="+"
          aria-disabled={scale === MAX_SCALE}
          className="aria-disabled:opacity-45"
          onClick={() => zoom.by(STEP)}
        />
        <IconButton icon={Download} label={t.download} onClick={() => saveAs(src, name)} />
        <IconButton icon={X} label={common.close} keys="Esc" onClick={onClose} />
      </header>
      <div className="relative min-h-0 flex-1">
        <div
          {...zoom.stage}
          className={cx(
            'flex size-full touch-none select-none items-center justify-center overflow-hidden pb-4 md:px-16',
            scale > 1 ? 'cursor-grab active:cursor-grabbing' : 'cursor-zoom-in',
          )}
        >
          {broken === src ? (
            <p role="alert" className="px-6 text-center text-muted">
              {t.notLoaded}
            </p>
          ) : (
            <img
              key={src}
              src={src}
              alt={name}
              draggable={false}
              onError={() => setBroken(src)}
              style={{ transform: `translate(${x}px, ${y}px) scale(${scale})` }}
              className="max-h-full max-w-full bg-white"
            />
          )}
        </div>
        {images.length > 1 && (
          <>
            <IconButton
              variant="secondary"
              icon={ChevronLeft}
              label={t.previous}
              aria-disabled={index === 0}
              className={cx(SIDE, 'left-3')}
              onClick={() => turn(-1)}
            />
            <IconButton
              variant="secondary"
              icon={ChevronRight}
              label={t.next}
              aria-disabled={index === images.length - 1}
              className={cx(SIDE, 'right-3')}
              onClick={() => turn(1)}
            />
          </>
        )}
      </div>
    </Modal>
  )
}
