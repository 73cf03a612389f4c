import { Brain, FoldVertical, type LucideIcon, RefreshCw, Shuffle } from 'lucide-react'
import { memo, useMemo, useState } from 'react'
import type * as Y from 'yjs'
import type { NoticePart, ToolPart } from '../../api.generated'
import { translated } from '../../i18n/refusals'
import type { Evidence } from '../../outside/evidence'
import { cx } from '../../ui/cx'
import { deferred } from '../../ui/deferred'
import { ApprovalCard } from '../cards/ApprovalCard'
import { QuestionCard } from '../cards/QuestionCard'
import { ToolRun } from '../cards/ToolRun'
import { useScope } from '../context'
import { Fold } from '../Fold'
import { modelName } from '../modelName'
import { Rendered } from '../Rendered'
import { type Placed, useText } from '../text'
import { ARTICLE } from './Actions'
import { type Block, blocksOf } from './blocks'
import { Ending } from './Ending'
import { useStrings } from './strings'
import type { Row } from './thread'

const SourceList = deferred(() => import('../../outside/SourceList').then((loaded) => loaded.SourceList))
const ProposalCard = deferred(async () => (await import('../../crew/ProposalCard')).ProposalCard)
const Speaker = deferred(async () => (await import('../../crew/Speaker')).Speaker)
const Subagents = deferred(async () => (await import('../../crew/Subagents')).Subagents)
const TaskCard = deferred(async () => (await import('../../crew/TaskCard')).TaskCard)
const ScheduleCard = deferred(async () => (await import('../../schedules/InChat')).ScheduleCard)
const ReminderMark = deferred(async () => (await import('../../schedules/InChat')).ReminderMark)
const FormCard = deferred(async () => (await import('../../skills/FormCard')).FormCard)
const SecretCard = deferred(() => import('../../secrets/SecretCard').then((loaded) => loaded.SecretCard))

/** `last` is true for the answer that ends the chat. */
export const Answer = memo(function Answer({ row, last }: { row: Row; last: boolean }) {
  const t = useStrings()
  const { message } = row
  const blocks = useMemo(() => blocksOf(row.parts), [row.parts])
  const streaming = message.status === 'streaming'
  const ended = !streaming && message.status !== 'waiting'
  const calls: Evidence[] = message.task
    ? [{ ...message.task, name: 'start_task', arguments: '', status: 'done' }]
    : row.parts.flatMap(({ part }) => (part.type === 'tool' ? [part] : []))
  const hasSources = calls.some(
    ({ name, sources, incomplete }) =>
      sources?.length || incomplete || name === 'search_web' || name === 'read_page',
  )
  if (streaming && !blocks.length) return null
  return (
    <article
      id={message.id}
      aria-label={t.answer}
      aria-busy={streaming}
      className={cx(ARTICLE, !ended && 'has-[+article]:mb-3')}
    >
      {(message.agent || message.task) && <Speaker message={message} />}
      {message.reminder && <ReminderMark />}
      <div data-words className="grid grid-cols-1 gap-2.5">
        <Blocks row={row} blocks={blocks} />
        {hasSources && ended && <SourceList calls={calls} />}
      </div>
      {ended && <Ending row={row} last={last} />}
    </article>
  )
})

export function Blocks({ row, blocks }: { row: Row; blocks: Block[] }) {
  const t = useStrings()
  const { message, doc } = row
  const streaming = message.status === 'streaming'
  return blocks.map((block) => {
    const { key } = block.parts[0]
    const growing = streaming && block.parts.at(-1) === row.parts.at(-1)
    switch (block.kind) {
      case 'text':
        return <Prose key={key} doc={doc} parts={block.parts} streaming={growing} />
      case 'reasoning':
        return <Aside key={key} doc={doc} parts={block.parts} icon={Brain} label={t.reasoning} />
      case 'summary':
        return <Aside key={key} doc={doc} parts={block.parts} icon={FoldVertical} label={t.summarised} />
      case 'tools':
        return <ToolRun key={key} doc={doc} message={message.id} calls={block.parts} />
      case 'subagents':
        return <Subagents key={key} message={message} calls={block.parts} />
      case 'task':
        return <TaskCard key={key} id={block.parts[0].part.child ?? ''} />
      case 'schedule':
        return <ScheduleCard key={key} id={block.parts[0].part.schedule ?? ''} />
      case 'question':
        return <Asking key={key} message={message.id} call={block.parts[0]} />
      case 'approval':
        // A card that gains an action is a new card, with its own first half second.
        return <ApprovalCard key={`${key}+${block.parts.length}`} message={message.id} calls={block.parts} />
      default:
        return <Mishap key={key} {...block.parts[0].part} />
    }
  })
}

function Asking(props: { message: string; call: Placed<ToolPart> }) {
  const { form, status, proposed, secret } = props.call.part
  if (form && status === 'question') return <FormCard {...props} form={form} />
  if (proposed) return <ProposalCard {...props} proposed={proposed} />
  return secret ? <SecretCard {...props} /> : <QuestionCard {...props} />
}

/** The advice that a failure comes with, which Plait has just followed. */
const ADVICE = / Try (again|another)[^.]*\./

function Mishap({ kind, model, text }: NoticePart) {
  const t = useStrings()
  const Icon = kind === 'retry' ? RefreshCw : Shuffle
  return (
    <p className="wrap-anywhere flex gap-2 text-faint text-xs">
      <Icon aria-hidden className="mt-0.5 size-3.5" />
      <span>
        <span className="font-medium text-muted">
          {kind === 'retry' ? t.retried : t.fellBack(modelName(model))}
        </span>{' '}
        {translated(text.replace(ADVICE, ''))}
      </span>
    </p>
  )
}

export function Prose({ doc, parts, streaming }: { doc: Y.Doc; parts: Placed[]; streaming: boolean }) {
  const { files, folder, openFile } = useScope()
  const text = useText(doc, parts)
  if (!text.trim()) return null
  return (
    <div className="text-base">
      <Rendered text={text} streaming={streaming} files={files} from={folder} onOpenFile={openFile} />
    </div>
  )
}

/** Text that is there for whoever wants it, folded away. */
function Aside({
  icon: Icon,
  label,
  ...text
}: {
  doc: Y.Doc
  parts: Placed[]
  icon: LucideIcon
  label: string
}) {
  const [open, setOpen] = useState(false)
  return (
    <div>
      <Fold open={open} onToggle={setOpen}>
        <Icon aria-hidden />
        <span className="truncate">{label}</span>
      </Fold>
      {open && <AsideText {...text} />}
    </div>
  )
}

function AsideText({ doc, parts }: { doc: Y.Doc; parts: Placed[] }) {
  const t = useStrings()
  const text = useText(doc, parts).trim()
  return (
    <p className="wrap-anywhere ml-[7px] whitespace-pre-wrap border-l pl-4 text-muted leading-relaxed">
      {text || t.withheld}
    </p>
  )
}
