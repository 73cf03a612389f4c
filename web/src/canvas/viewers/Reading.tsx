import { Lexer } from 'marked'
import { useMemo, useState } from 'react'
import { openFile } from '../../app/place'
import { fenceDisplayMath } from '../../markdown/displayMath'
import { Markdown } from '../../markdown/Markdown'
import { pieceAt } from '../../search/documents'
import { useShownWords } from '../../search/marking'
import type { Sought } from '../../search/sought'
import { useFiles } from '../../sync/indexes'
import { LongList } from '../LongList'
import type { Source } from './Preview'
import './viewers.css'

const SECTION_CHARACTERS = 3000
/** Footnotes and reference links reach across a text, which is then drawn in one piece. */
const DEFINITION = /^ {0,3}\[[^\]\n]+\]:/m

/** An edit draws only its own section again. Marked finds the blocks much faster than the parser that draws them. */
function sectionsOf(text: string): string[] {
  if (DEFINITION.test(text)) return [text]
  const sections = ['']
  const source = fenceDisplayMath(text, false).replace(/\r\n?/g, '\n')
  for (const { raw, type } of new Lexer().blockTokens(source)) {
    const last = sections.pop() ?? ''
    // At the top of a section, a heading would lose the room above it.
    const joins = last.length < SECTION_CHARACTERS || type === 'heading' || type === 'space'
    sections.push(...(joins ? [last + raw] : [last, raw]))
  }
  return sections
}

/** Markdown set for reading, with its formulas, diagrams and pictures. */
export function Reading({ name, path, projectId, text, sought }: Source & { sought?: Sought }) {
  const files = useFiles(projectId)
  const sections = useMemo(() => sectionsOf(text.replace(/^\ufeff/, '')), [text])
  const wanted = useMemo(() => sought && { index: pieceAt(sections, sought.line) }, [sections, sought])
  const [found, setFound] = useState<Element | null>(null)
  useShownWords(found, sought)
  return (
    <LongList
      wanted={wanted}
      label={name}
      items={sections}
      whole={20}
      className="canvas-reading @container pt-4 pb-16 text-base"
    >
      {(section, index) => (
        <div
          key={index}
          ref={index === wanted?.index ? setFound : undefined}
          className="mx-auto box-content max-w-2xl px-[clamp(1.1rem,7cqw,3.5rem)] pt-3"
        >
          <Markdown text={section} files={files} from={path} onOpenFile={(id) => openFile(projectId, id)} />
        </div>
      )}
    </LongList>
  )
}
