import {
  GlobalWorkerOptions,
  getDocument,
  type PDFDocumentProxy,
  version,
} from 'pdfjs-dist/legacy/build/pdf.mjs'
import worker from 'pdfjs-dist/legacy/build/pdf.worker.min.mjs?url'
import { useEffect, useEffectEvent, useMemo, useState } from 'react'
import { type Sought, useSought } from '../../search/sought'
import { Unloaded } from '../Unloaded'
import { useLoaded } from '../useLoaded'
import type { Stored } from './BlobView'
import { PdfPage } from './PdfPage'
import { useStrings } from './strings'
import { useSize } from './useSize'
import { useZoom, ZoomBar } from './zoom'
import './viewers.css'

GlobalWorkerOptions.workerSrc = worker

/** vite.config.ts puts them there. */
const RESOURCES = `/assets/pdfjs-${version}`
const PIXELS_PER_POINT = 96 / 72
const MARGIN = 12
/** Between pages, at 100%. It scales with them, so a zoom keeps its place in a long document. */
const GAP = 14

interface Size {
  width: number
  height: number
}

async function open(url: string, signal: AbortSignal) {
  const task = getDocument({
    url,
    cMapUrl: `${RESOURCES}/cmaps/`,
    iccUrl: `${RESOURCES}/iccs/`,
    standardFontDataUrl: `${RESOURCES}/standard_fonts/`,
    wasmUrl: `${RESOURCES}/wasm/`,
    // Only the pages that are looked at are fetched.
    disableStream: true,
    disableAutoFetch: true,
    rangeChunkSize: 2 ** 19,
  })
  signal.addEventListener('abort', () => void task.destroy())
  const pdf = await task.promise
  return { pdf, first: (await pdf.getPage(1)).getViewport({ scale: PIXELS_PER_POINT }) }
}

/** Each page is taken to be the size of the first until it has been read. */
function Pages({
  pdf,
  first,
  name,
  sought,
}: {
  pdf: PDFDocumentProxy
  first: Size
  name: string
  sought?: Sought
}) {
  const t = useStrings()
  const [scroller, setScroller] = useState<HTMLElement | null>(null)
  const [scrolled, setScrolled] = useState(0)
  const [sizes, setSizes] = useState<Record<number, Size>>({})
  const room = useSize(scroller)
  const zoom = useZoom(scroller, Math.min(1.25, Math.max(0.05, (room.width - 2 * MARGIN) / first.width)), 5)
  const { scale } = zoom
  const { pages, ...whole } = useMemo(() => {
    let [bottom, widest] = [0, 0]
    const pages = Array.from({ length: pdf.numPages }, (_, index) => {
      const { width, height } = sizes[index + 1] ?? first
      const top = bottom
      bottom += (height + GAP) * scale
      widest = Math.max(widest, width * scale)
      return { number: index + 1, top, width: width * scale, height: height * scale }
    })
    return { pages, width: widest, height: bottom }
  }, [pdf, sizes, first, scale])
  const near = pages.filter(
    ({ top, height }) => top + height > scrolled - room.height && top < scrolled + 2 * room.height,
  )
  const atEnd = scrolled > 0 && scrolled + room.height >= whole.height
  const current = atEnd ? pages.length : (pages.findLast(({ top }) => top <= scrolled + 100)?.number ?? 1)

  const wanted = sought && (sought.page || 1)
  const turnToWanted = useEffectEvent(() => scroller?.scrollTo({ top: pages[(wanted ?? 1) - 1]?.top }))
  const hasRoom = room.width > 0
  useEffect(() => {
    if (sought && hasRoom) turnToWanted()
  }, [sought, hasRoom])

  const measured = (number: number, width: number, height: number) => {
    const size = { width: width * PIXELS_PER_POINT, height: height * PIXELS_PER_POINT }
    const known = sizes[number] ?? first
    if (Math.abs(size.width - known.width) + Math.abs(size.height - known.height) > 1) {
      setSizes((sizes) => ({ ...sizes, [number]: size }))
    }
  }

  return (
    <div className="relative min-h-0 flex-1 bg-sunken">
      <section
        ref={setScroller}
        aria-label={name}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled and zoomed by keyboard
        tabIndex={0}
        style={{ padding: MARGIN }}
        className="absolute inset-0 grid touch-pan-x touch-pan-y overflow-x-auto overflow-y-scroll -outline-offset-2"
        onScroll={({ currentTarget }) => setScrolled(currentTarget.scrollTop)}
      >
        <div className="relative mx-auto" style={whole}>
          {room.width > 0 &&
            near.map(({ number, ...box }) => (
              <PdfPage
                key={number}
                pdf={pdf}
                number={number}
                scale={scale * PIXELS_PER_POINT}
                box={box}
                measured={measured}
                sought={number === wanted ? sought : undefined}
              />
            ))}
        </div>
      </section>
      <ZoomBar zoom={zoom}>
        <label className="mr-1 flex items-center gap-1 whitespace-nowrap border-r pr-2.5 text-muted text-xs tabular-nums">
          <input
            key={current}
            aria-label={t.pageNumber}
            inputMode="numeric"
            enterKeyHint="go"
            defaultValue={current}
            onFocus={({ target }) => target.select()}
            // The number pad of an iPhone has no Enter, only a way to leave the field.
            onBlur={({ target }) => {
              const page = pages[Number(target.value) - 1]
              if (page && target.value !== target.defaultValue) scroller?.scrollTo({ top: page.top })
            }}
            onKeyDown={(event) => event.key === 'Enter' && scroller?.focus()}
            className="h-7 touch:h-11 w-10 rounded-lg bg-hover text-center font-medium text-ink"
          />
          / {pages.length}
        </label>
      </ZoomBar>
    </div>
  )
}

export default function Pdf({ id, address, name, download }: Stored) {
  const sought = useSought(id)
  const t = useStrings()
  const { value, error, retry } = useLoaded(address, open)
  if (value) return <Pages {...value} name={name} sought={sought} />
  const message = error && { PasswordException: t.lockedPdf, InvalidPDFException: t.badPdf }[error.name]
  return (
    <Unloaded error={message ? { message } : error} retry={retry}>
      {download}
    </Unloaded>
  )
}
