import { Eye } from 'lucide-react'
import { memo, useEffect, useMemo, useState } from 'react'
import type * as Y from 'yjs'
import { nameOf } from '../../files/paths'
import { Empty } from '../../ui/Empty'
import { previewOf } from '../kinds'
import { MermaidPreview, SvgPreview } from './Drawings'
import { Grid } from './Grid'
import { HtmlPreview } from './HtmlPreview'
import { Reading } from './Reading'
import { useStrings } from './strings'
import { readCsv } from './tables'

export interface Source {
  projectId: string
  path: string
  name: string
  text: string
}

function CsvPreview({ name, text }: Source) {
  const t = useStrings()
  const table = useMemo(() => readCsv(text), [text])
  return <Grid name={name} table={table} warning={table.misquoted ? t.badQuotes : undefined} />
}

const PREVIEWS = {
  markdown: Reading,
  html: HtmlPreview,
  mermaid: MermaidPreview,
  svg: SvgPreview,
  csv: CsvPreview,
}

/** The text, a moment after it changes. The longer it is, the less often a preview is drawn again. */
function useFollowed(shared: Y.Text): string {
  const [text, setText] = useState(() => shared.toString())
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined
    const read = () => {
      timer = undefined
      setText(shared.toString())
    }
    const changed = () => {
      timer ??= setTimeout(read, 250 + shared.length / 500)
    }
    read()
    shared.observe(changed)
    return () => {
      shared.unobserve(changed)
      clearTimeout(timer)
    }
  }, [shared])
  return text
}

/** What a text file looks like, kept up with everyone's typing. */
export default memo(function Preview({
  shared,
  ...file
}: {
  projectId: string
  path: string
  shared: Y.Text
}) {
  const t = useStrings()
  const text = useFollowed(shared)
  const View = PREVIEWS[previewOf(file.path) ?? 'markdown']
  if (!text.trim()) return <Empty icon={Eye} title={t.nothing} text={t.nothingText} />
  return <View {...file} name={nameOf(file.path)} text={text} />
})
