import { useMemo } from 'react'
import { parseMarkdownIntoBlocks } from 'streamdown/core'
import { openFile } from '../../app/place'
import { Markdown } from '../../markdown/Markdown'
import { useFiles } from '../../sync/indexes'
import { LongList } from '../LongList'
import type { Source } from './Preview'
import './viewers.css'

/** A text up to this length is drawn in one piece, which footnotes and reference links need. */
const WHOLE_CHARACTERS = 60_000
const SECTION_CHARACTERS = 3000

function sectionsOf(text: string): string[] {
  if (text.length <= WHOLE_CHARACTERS) return [text]
  const sections = ['']
  for (const block of parseMarkdownIntoBlocks(text)) {
    const last = sections.pop() ?? ''
    sections.push(...(last.length < SECTION_CHARACTERS ? [last + block] : [last, block]))
  }
  return sections
}

/** Markdown set for reading, with its formulas, diagrams and pictures. */
export function Reading({ name, path, projectId, text }: Source) {
  const files = useFiles(projectId)
  const sections = useMemo(() => sectionsOf(text.replace(/^\ufeff/, '')), [text])
  return (
    <LongList
      label={name}
      items={sections}
      whole={1}
      className="canvas-reading @container pt-4 pb-16 text-base"
    >
      {(section, index) => (
        <div key={index} className="mx-auto box-content max-w-2xl px-[clamp(1.1rem,7cqw,3.5rem)] pt-3">
          <Markdown text={section} files={files} from={path} onOpenFile={(id) => openFile(projectId, id)} />
        </div>
      )}
    </LongList>
  )
}
