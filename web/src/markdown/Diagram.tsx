import { Code, Download } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useLive } from '../sync/live'
import { IconButton } from '../ui/Button'
import { CopyButton } from '../ui/CopyButton'
import { dark } from '../ui/theme'
import { Frame, Source } from './CodeBlock'
import { download } from './download'
import type { Drawing } from './draw'
import { drawingOf, loadDrawer, recentDrawing, svgAddress } from './drawings'
import { useOnDemand } from './onDemand'
import { useStrings } from './strings'

export function useDrawing(source: string): Drawing | Error | undefined {
  const isDark = useLive(dark)
  const drawer = useOnDemand(loadDrawer)
  const [result, setResult] = useState<Drawing | Error | undefined>(recentDrawing(source, isDark))
  useEffect(() => {
    let current = true
    const settle = (outcome: Drawing | Error) => current && setResult(outcome)
    if (drawer) drawingOf(source, isDark).then(settle, settle)
    return () => {
      current = false
    }
  }, [drawer, source, isDark])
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
            style={{ minWidth: drawing.width * 0.5 }}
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
