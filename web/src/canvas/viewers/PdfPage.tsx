import { type PDFDocumentProxy, type PDFPageProxy, TextLayer } from 'pdfjs-dist/legacy/build/pdf.mjs'
import { type CSSProperties, useEffect, useEffectEvent, useRef, useState } from 'react'
import { useShownWords } from '../../search/marking'
import type { Sought } from '../../search/sought'
import { useStrings } from './strings'

/** iOS draws nothing on a canvas much larger than this. */
const MOST_PIXELS = 12_000_000
/** During a pinch or a quick scroll, nothing is drawn: the last picture is stretched. */
const SETTLE_MS = 80

interface Props {
  pdf: PDFDocumentProxy
  number: number
  scale: number
  box: { top: number; width: number; height: number }
  sought?: Sought
  /** Reports the page's size in points. */
  measured(number: number, width: number, height: number): void
}

export function PdfPage({ pdf, number, scale, box, sought, measured }: Props) {
  const t = useStrings()
  const picture = useRef<HTMLDivElement>(null)
  const words = useRef<HTMLDivElement>(null)
  const [page, setPage] = useState<PDFPageProxy>()
  const [failed, setFailed] = useState(false)
  useShownWords(page ? words.current : null, sought)
  const report = useEffectEvent(measured)
  const fail = useEffectEvent((error: Error) => /Cancelled|Abort/.test(error.name) || setFailed(true))

  useEffect(() => void pdf.getPage(number).then(setPage, fail), [pdf, number])

  useEffect(() => {
    if (!page || !words.current) return
    const viewport = page.getViewport({ scale: 1 })
    report(page.pageNumber, viewport.width, viewport.height)
    const layer = new TextLayer({
      textContentSource: page.streamTextContent(),
      container: words.current,
      viewport,
    })
    layer.render().catch(fail)
    return () => {
      layer.cancel()
      page.cleanup()
    }
  }, [page])

  useEffect(() => {
    if (!page) return
    let cancel = () => clearTimeout(timer)
    const timer = setTimeout(() => {
      const { width, height } = page.getViewport({ scale: 1 })
      const viewport = page.getViewport({
        scale: Math.min(scale * devicePixelRatio, Math.sqrt(MOST_PIXELS / (width * height))),
      })
      const canvas = document.createElement('canvas')
      Object.assign(canvas, { width: viewport.width, height: viewport.height, className: 'size-full' })
      const task = page.render({ canvas, viewport })
      cancel = () => task.cancel()
      task.promise.then(() => picture.current?.replaceChildren(canvas), fail)
    }, SETTLE_MS)
    return () => cancel()
  }, [page, scale])

  return (
    <section
      aria-label={t.page(number)}
      style={{ ...box, '--total-scale-factor': scale * (page?.userUnit ?? 1) } as CSSProperties}
      className="absolute inset-x-0 mx-auto bg-white shadow-card ring-1 ring-black/5"
    >
      <div ref={picture} aria-hidden className="size-full" />
      <div ref={words} className="viewer-page-text" />
      {failed && <p className="absolute inset-x-0 top-8 text-center text-black/60">{t.badPage}</p>}
    </section>
  )
}
