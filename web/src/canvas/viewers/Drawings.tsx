import { useEffect, useState } from 'react'
import { useDrawing } from '../../markdown/Diagram'
import { svgAddress } from '../../markdown/drawings'
import { Notice } from '../../ui/Notice'
import { Loading } from '../../ui/Spinner'
import type { Source } from './Preview'
import { useStrings } from './strings'
import { Zoomable } from './Zoomable'

interface Props {
  name: string
  picture?: string
  fault?: string
  plain?: boolean
}

/** Half-typed source is mostly invalid, so the last good picture stays, with the fault above it. */
function LivePicture({ name, picture, fault, plain }: Props) {
  const t = useStrings()
  const [last, setLast] = useState(picture)
  if (picture && picture !== last) setLast(picture)
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      {last ? (
        <Zoomable src={last} alt={t.preview(name)} grow={plain ? 1.25 : 4} plain={plain} />
      ) : (
        !fault && <Loading />
      )}
      {fault && (
        <div className="absolute inset-x-3 top-3 animate-late rounded-xl bg-page">
          <Notice tone="warning">
            <span className="line-clamp-3">{fault}</span>
          </Notice>
        </div>
      )}
    </div>
  )
}

/** As an image, an SVG runs no script and fetches nothing. */
export function SvgPreview({ name, text }: Source) {
  const t = useStrings()
  const [checked, setChecked] = useState<{ picture?: string }>()
  useEffect(() => {
    let current = true
    const picture = svgAddress(text)
    Object.assign(new Image(), { src: picture })
      .decode()
      .then(
        () => current && setChecked({ picture }),
        () => current && setChecked({}),
      )
    return () => {
      current = false
    }
  }, [text])
  return <LivePicture name={name} {...checked} fault={checked && !checked.picture ? t.badSvg : undefined} />
}

export function MermaidPreview({ name, text }: Source) {
  const t = useStrings()
  const result = useDrawing(text.replace(/^\ufeff/, ''))
  return result instanceof Error ? (
    <LivePicture plain name={name} fault={`${t.badDiagram} ${result.message.split('\n', 1)[0]}`} />
  ) : (
    <LivePicture plain name={name} picture={result && svgAddress(result.svg)} />
  )
}
