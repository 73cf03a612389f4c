import { FileText, Info } from 'lucide-react'
import { Tabs } from 'radix-ui'
import { useMemo } from 'react'
import { cellOf, inShown } from '../../search/documents'
import { type Sought, useSought } from '../../search/sought'
import { Button } from '../../ui/Button'
import { Empty } from '../../ui/Empty'
import { viewerOf } from '../kinds'
import { Unloaded } from '../Unloaded'
import { loadJson, useLoaded } from '../useLoaded'
import type { Stored } from './BlobView'
import { Grid } from './Grid'
import { Reading } from './Reading'
import { useStrings } from './strings'
import { readWorkbook } from './tables'

interface Text {
  markdown: string
}

function Workbook({ markdown, sought }: Text & { sought?: Sought }) {
  const t = useStrings()
  const sheets = useMemo(() => readWorkbook(markdown), [markdown])
  const first = sheets[(sought?.page || 1) - 1]
  const cell = useMemo(() => first && sought && cellOf(first, markdown, sought), [first, markdown, sought])
  return (
    <Tabs.Root key={sought?.line} defaultValue={first?.name} className="flex min-h-0 flex-1 flex-col">
      <Tabs.List aria-label={t.sheets} className="flex shrink-0 gap-1 overflow-x-auto border-b px-2.5 py-1.5">
        {sheets.map(({ name }) => (
          <Tabs.Trigger key={name} value={name} asChild>
            <Button size="sm" variant="ghost" className="aria-selected:bg-active aria-selected:text-ink">
              {name}
            </Button>
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {sheets.map((sheet) => (
        <Tabs.Content
          key={sheet.name}
          value={sheet.name}
          tabIndex={-1}
          className="flex min-h-0 flex-1 flex-col"
        >
          {sheet.header.length ? (
            <Grid name={sheet.name} table={sheet} wanted={sheet === first ? cell : undefined} />
          ) : (
            <Empty icon={FileText} title={t.noText} />
          )}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  )
}

/** The server's reading names pictures that it does not carry, and numbers slides in English. */
const presentable = (markdown: string, slide: (number: string) => string) =>
  markdown
    .replace(/!\[[^\]]{0,2000}\]\([^)\n]{0,500}\)/g, '')
    .replace(/^## Slide (\d+)$/gm, (_, number) => `${number === '1' ? '' : '---\n\n'}###### ${slide(number)}`)

/** An Office file or a book, as the text that the agent reads. */
export default function Office({ id, version, name, projectId, download }: Stored) {
  const t = useStrings()
  const loaded = useLoaded(`/api/files/${id}/text?version=${version}`, loadJson<Text>)
  const sought = useSought(id)
  const reading = loaded.value?.markdown
  const inText = useMemo(
    () => (sought && reading ? inShown(sought, reading, (part) => presentable(part, t.slide)) : undefined),
    [sought, reading, t],
  )
  if (!loaded.value) return <Unloaded {...loaded}>{download}</Unloaded>
  if (viewerOf(name) === 'workbook') return <Workbook {...loaded.value} sought={sought} />
  const text = presentable(loaded.value.markdown, t.slide)
  return (
    <>
      {text.trim() ? (
        <Reading projectId={projectId} path={name} name={name} text={text} sought={inText} />
      ) : (
        <Empty icon={FileText} title={t.noText} />
      )}
      <p className="flex shrink-0 items-center gap-2 border-t px-4 py-1.5 text-muted text-xs">
        <Info aria-hidden className="size-3.5" />
        {t.textOnly}
      </p>
    </>
  )
}
