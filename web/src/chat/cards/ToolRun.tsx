import { Ban, Check, CircleHelp, CircleX, Clock, Layers, TimerOff } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type * as Y from 'yjs'
import type { ToolPart } from '../../api.generated'
import { useCommon } from '../../i18n/common'
import { useFormat } from '../../i18n/format'
import { CodeBlock } from '../../markdown/CodeBlock'
import { useSend } from '../../sync/commands'
import { Button } from '../../ui/Button'
import { cx } from '../../ui/cx'
import { Spinner } from '../../ui/Spinner'
import { useAwaited, useScope } from '../context'
import { Fold } from '../Fold'
import { Rendered } from '../Rendered'
import { type Placed, useText } from '../text'
import { useStrings } from './strings'
import { parseArguments, subjectOf, toolIcon, useToolTitle } from './titles'

/** From this many calls in a row, those that are over fold into one line. */
const FOLD_FROM = 3

const STATUSES = {
  pending: [Clock, 'text-faint'],
  approval: [Clock, 'text-warning'],
  question: [Clock, 'text-warning'],
  running: [Spinner, 'text-accent'],
  done: [Check, 'text-success'],
  failed: [CircleX, 'text-danger'],
  timed_out: [TimerOff, 'text-danger'],
  unknown: [CircleHelp, 'text-warning'],
  cancelled: [Ban, 'text-faint'],
  denied: [Ban, 'text-faint'],
  void: [Ban, 'text-faint'],
} as const

export const CODE = 'wrap-anywhere whitespace-pre-wrap rounded-lg bg-hover px-2.5 py-2 font-mono text-xs'

const CHART = /```mermaid\n[^`]*```$/

/** A chart is drawn from the query's own result, so that no model copies its numbers. */
const chartOf = ({ name, status, result }: ToolPart) =>
  (name === 'chart_table' && status === 'done' && CHART.exec(result)?.[0]) || ''

interface Props {
  doc: Y.Doc
  message: string
}

export function ToolRun({ calls, ...props }: Props & { calls: Placed<ToolPart>[] }) {
  const t = useStrings()
  const [open, setOpen] = useState(false)
  const folds = calls.length >= FOLD_FROM
  // A call that is under way, or whose outcome someone should check, never hides.
  const shown = calls.filter(
    ({ part }) => !folds || open || part.status === 'running' || part.status === 'unknown',
  )
  const failures = calls.filter(({ part }) => part.status === 'failed' || part.status === 'timed_out').length
  return (
    <>
      <div className="divide-y rounded-xl border">
        {folds && (
          <Fold open={open} onToggle={setOpen} className="box-content w-[calc(100%-1.5rem)] px-3 py-0.5">
            <Layers aria-hidden />
            <span className="flex-1 truncate">{t.steps(calls.length)}</span>
            {failures > 0 && <span className="text-danger text-xs">{t.failures(failures)}</span>}
          </Fold>
        )}
        {shown.map((call) => (
          <ToolCard key={call.key} call={call} {...props} />
        ))}
      </div>
      {calls.map(({ key, part }) => chartOf(part) && <Rendered key={key} text={chartOf(part)} />)}
    </>
  )
}

function ToolCard({ doc, message, call }: Props & { call: Placed<ToolPart> }) {
  const t = useStrings()
  const format = useFormat()
  const title = useToolTitle()
  const { canEdit } = useScope()
  const { part } = call
  const output = useText(
    doc,
    useMemo(() => [call], [call]),
  )
  const subject = useMemo(() => subjectOf(part.arguments), [part.arguments])
  const result = readable(part, output)
  const running = part.status === 'running'
  const [chosen, setChosen] = useState<boolean>()
  const open = chosen ?? (running && (!!output || part.name === 'run_python'))
  const Icon = toolIcon(part.name)
  const [StatusIcon, colour] = STATUSES[part.status]
  const seconds = part.started && part.ended ? part.ended - part.started : 0
  return (
    <div className="px-3 py-0.5">
      <div className="flex items-center gap-2">
        <Fold open={open} onToggle={setChosen} className="flex-1">
          <Icon aria-hidden />
          <span className="flex-1 truncate">
            {title(part.name)} <span className="font-medium text-ink">{subject}</span>
          </span>
          {seconds >= 1 && <span className="text-faint text-xs">{format.duration(seconds)}</span>}
          <span className={cx('flex shrink-0 items-center gap-1 text-xs', colour)}>
            <StatusIcon className="size-3.5" />
            <span className={cx(part.status === 'done' && 'sr-only', running && 'max-sm:sr-only')}>
              {t.statuses[part.status]}
            </span>
          </span>
        </Fold>
        {running && canEdit && <Cancel message={message} part={call.index} />}
      </div>
      {(part.status === 'unknown' || part.status === 'void') && (
        <p className="pb-2 pl-6 text-muted text-xs">{t.notes[part.status]}</p>
      )}
      {open && (
        <div className="grid grid-cols-1 gap-2 pt-1 pb-2.5">
          <Arguments part={part} />
          {output && (
            <Labelled label={t.output} tail>
              {output}
            </Labelled>
          )}
          {result && <Labelled label={t.result}>{result}</Labelled>}
          {part.by && <p className="text-faint text-xs">{t.decidedBy(part.by.name)}</p>}
        </div>
      )}
    </div>
  )
}

/** A result without what only the model needs: files' ids, and a chart or a script's output for the second time. */
function readable(part: ToolPart, output: string): string {
  const result = part.result.replace(chartOf(part), '').trimEnd()
  const plain = result.replace(/\[([^[\]\n]+)]\(file:[\w-]+\)/g, '$1')
  return part.name === 'run_python' && output
    ? plain.replace(/(^|\n+)(Output|The end of its output):\n.*/s, '')
    : plain
}

function Cancel({ message, part }: { message: string; part: number }) {
  const common = useCommon()
  const { chat } = useScope()
  const send = useSend()
  const awaited = useAwaited(
    (sent) => sent.type === 'tool.cancel' && sent.message_id === message && sent.part === part,
  )
  return (
    <Button
      size="sm"
      variant="ghost"
      busy={awaited}
      className="-mr-2"
      onClick={() => send({ type: 'tool.cancel', chat_id: chat, message_id: message, part })}
    >
      {common.cancel}
    </Button>
  )
}

/** With `tail`, the box stays scrolled to its end as text arrives. */
function Labelled({ label, tail, children }: { label: string; tail?: boolean; children: ReactNode }) {
  return (
    <div>
      <p className="mb-1 truncate text-faint text-xs">{label}</p>
      <div className={cx(CODE, 'flex max-h-56 overflow-y-auto', tail ? 'flex-col-reverse' : 'flex-col')}>
        <pre className="whitespace-pre-wrap">{children}</pre>
      </div>
    </div>
  )
}

function Arguments({ part: { name: tool, arguments: json } }: { part: ToolPart }) {
  const t = useStrings()
  const named = parseArguments(json)
  if (!named) return json && <Labelled label={t.arguments}>{json}</Labelled>
  if (tool === 'run_python' && typeof named.code === 'string') {
    return (
      <div className="markdown [&_pre]:max-h-64 [&_pre]:overflow-y-auto">
        <CodeBlock code={named.code.trimEnd()} language="python" />
      </div>
    )
  }
  const labels = new Map(Object.hasOwn(t.tools, tool) ? Object.entries(t.parameters) : [])
  return Object.entries(named).map(([name, value]) => (
    <Labelled key={name} label={labels.get(name) ?? name}>
      {typeof value === 'string' ? value : JSON.stringify(value, null, 2)}
    </Labelled>
  ))
}
