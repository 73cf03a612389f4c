import { FileText, MessageSquare, TextQuote } from 'lucide-react'
import type { ComponentProps } from 'react'
import type { Hit } from '../api.generated'
import { useShownPath } from '../i18n/folders'
import { useFormat } from '../i18n/format'
import { useProject } from '../sync/indexes'
import { useStrings } from './strings'

const ICONS = { chat: MessageSquare, message: TextQuote, file: FileText }

function Marked({ text, marks }: { text: string; marks: Hit['marks'] }) {
  return (
    <>
      {marks.map(([start, end], index) => (
        <span key={start}>
          {text.slice(marks[index - 1]?.[1], start)}
          <mark className="rounded-sm bg-accent-soft font-medium text-ink">{text.slice(start, end)}</mark>
        </span>
      ))}
      {text.slice(marks.at(-1)?.[1])}
    </>
  )
}

function ProjectName({ project }: { project: string }) {
  return <>{useProject(project)?.name} · </>
}

/** `here` is the project that is showing, which goes without saying. */
export function HitRow({ hit, here, ...props }: ComponentProps<'div'> & { hit: Hit; here: string }) {
  const t = useStrings()
  const format = useFormat()
  const shown = useShownPath()
  // The marks count in the stored name.
  const title = hit.kind === 'file' && !hit.title_marks.length ? shown(hit.title) : hit.title
  const Icon = ICONS[hit.kind]
  const lead = hit.kind === 'message' ? hit.author : hit.page > 0 && t.page(hit.page)
  return (
    <div
      role="option"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
      className="flex cursor-pointer gap-2.5 rounded-lg px-2.5 py-2 touch:py-3 aria-selected:bg-hover"
      {...props}
    >
      <Icon role="img" aria-label={t.kindOf[hit.kind]} className="mt-0.5 text-muted" />
      <div className="min-w-0 flex-1">
        <div className="flex items-baseline gap-3">
          <span className="min-w-0 flex-1 truncate font-medium">
            <Marked text={title || t.newChat} marks={hit.title_marks} />
          </span>
          <span className="max-w-1/2 truncate text-muted text-xs">
            {hit.project !== here && <ProjectName project={hit.project} />}
            {format.day(hit.at)}
          </span>
        </div>
        {hit.line > 0 && (
          <p className="wrap-anywhere mt-0.5 line-clamp-2 text-muted">
            {lead && <span className="text-muted">{lead}: </span>}
            <Marked text={hit.snippet} marks={hit.marks} />
          </p>
        )}
      </div>
    </div>
  )
}
