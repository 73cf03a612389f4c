import { Code, Download } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useLive } from '../sync/live'
import { IconButton } from '../ui/Button'
import { CopyButton } from '../ui/CopyButton'
import { dark } from '../ui/theme'
import { Frame, Source } from './CodeBlock'
import { download } from './download'
import type { Drawing } from './draw'
import { useOnDemand } from './onDemand'
import { useStrings } from './strings'

const loadDrawer = () => import('./draw')

/** Recent drawings, so a message that scrolls back into view has its full height at once. */
const recent = new Map<string, Drawing>()
const RECENT_DRAWINGS = 40

export const svgAddress = (svg: string) => `data:image/svg+xml,${encodeURIComponent(svg)}`

export function useDrawing(source: string): Drawing | Error | undefined {
  const isDark = useLive(dark)
  const drawer = useOnDemand(loadDrawer)
  const key = `${isDark} ${source}`
  const [result, setResult] = useState<Drawing | Error | undefined>(recent.get(key))
  useEffect(() => {
    if (recent.has(key)) return setResult(recent.get(key))
    let current = true
    drawer?.draw(source, isDark).then(
      (drawing) => {
        recent.set(key, drawing)
        for (const old of [...recent.keys()].slice(0, -RECENT_DRAWINGS)) recent.delete(old)
        if (current) setResult(drawing)
      },
      (error: Error) => current && setResult(error),
    )
    return () => {
      current = false
    }
  }, [drawer, source, isDark, key])
  return result
}

export function Diagram({ source }: { source: string }) {
  const t = useStrings()
  const result = useDrawing(source)
  const [showSource, setShowSource] = useState(false)
  const drawing = result instanceof Error ? undefined : result
  const actions = (
    <>
      {drawing && (
        <>
          <IconButton
            size="sm"
            icon={Code}
            label={t.showSource}
            aria-pressed={showSource}
            onClick={() => setShowSource(!showSource)}
          />
          <IconButton
            size="sm"
            icon={Download}
            label={t.downloadSvg}
            onClick={() => download('diagram.svg', 'image/svg+xml', drawing.svg)}
          />
        </>
      )}
      <CopyButton text={source} label={t.copyCode} />
    </>
  )
  return (
    <Frame title="mermaid" actions={actions}>
      {drawing && !showSource ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide diagram is scrolled by keyboard
        <div className="markdown-diagram" tabIndex={0}>
          {/* As an image, the SVG can run no script, fetch nothing and restyle nothing on the page. */}
          <img
            src={svgAddress(drawing.svg)}
            alt={t.diagram}
            width={drawing.width}
            height={drawing.height}
            style={{ minWidth: drawing.width * 0.6 }}
          />
        </div>
      ) : (
        <Source>{source}</Source>
      )}
      {result instanceof Error && (
        <p className="border-t px-3.5 py-2 text-muted text-xs" title={result.message}>
          {t.brokenDiagram} {result.message.split('\n', 1)[0]}
        </p>
      )}
    </Frame>
  )
}
