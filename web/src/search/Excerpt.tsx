import { useMemo, useState } from 'react'
import { Unloaded } from '../canvas/Unloaded'
import { loadJson, useLoaded } from '../canvas/useLoaded'
import type { Stored } from '../canvas/viewers/BlobView'
import { useShownWords } from './marking'
import type { Sought } from './sought'
import { useStrings } from './strings'

const LINES_AROUND = 60

/** The lines around a match in a file that has no viewer, such as an archive or a text too large to edit. */
export default function Excerpt({ id, version, download, sought }: Stored & { sought: Sought }) {
  const t = useStrings()
  const loaded = useLoaded(`/api/files/${id}/text?version=${version}`, loadJson<{ markdown: string }>)
  const lines = useMemo(() => loaded.value?.markdown.split(/\r\n?|\n/), [loaded.value])
  const [line, setLine] = useState<Element | null>(null)
  useShownWords(line, sought)
  if (!lines) return <Unloaded {...loaded}>{download}</Unloaded>
  const at = sought.line - 1
  const first = Math.max(0, at - LINES_AROUND)
  return (
    <>
      <section
        aria-label={t.excerpt}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        tabIndex={0}
        className="wrap-anywhere min-h-0 flex-1 overflow-y-auto whitespace-pre-wrap p-4 font-mono text-xs -outline-offset-2"
      >
        {lines.slice(first, at).join('\n')}
        <div ref={setLine} className="-mx-2 rounded bg-accent-soft px-2">
          {lines[at]}
        </div>
        {lines.slice(at + 1, at + LINES_AROUND).join('\n')}
      </section>
      <div className="flex shrink-0 items-center justify-between gap-3 border-t px-4 py-2 text-muted text-xs">
        {t.aroundLine(sought.line)}
        {download}
      </div>
    </>
  )
}
