import { RefreshCw } from 'lucide-react'
import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { ShownService, ShownTool } from '../api.generated'
import { Fold } from '../chat/Fold'
import { Button } from '../ui/Button'
import { cx } from '../ui/cx'
import { Notice } from '../ui/Notice'
import { Segments } from '../ui/Segments'
import { useStrings } from './strings'

interface Choosing {
  canChange: boolean
  onMode(choice: Pick<ShownTool, 'version' | 'mode'>): Promise<unknown>
}

export function McpTools(props: Choosing & { service: ShownService; onRefresh(): Promise<unknown> }) {
  const t = useStrings()
  const { tools, problem } = props.service
  const { busy, error, run } = useRequest()
  const [open, setOpen] = useState(false)
  const changed = tools.filter((tool) => tool.changed).length
  return (
    <div className="grid w-full grid-cols-1 gap-2">
      {(error || problem) && <Notice tone="danger">{error?.message ?? problem}</Notice>}
      <div className="flex items-center justify-between gap-2">
        <Fold open={open} onToggle={setOpen}>
          <span className="truncate">
            {t.toolCount(tools.filter(({ mode }) => mode !== 'off').length, tools.length)}
          </span>
          {changed > 0 && <span className="shrink-0 text-warning text-xs">{t.toReview(changed)}</span>}
        </Fold>
        {props.canChange && (
          <Button size="sm" variant="ghost" icon={RefreshCw} busy={busy} onClick={() => run(props.onRefresh)}>
            {t.refresh}
          </Button>
        )}
      </div>
      {open && (
        <ul className="divide-y border-t">
          {tools.map((tool) => (
            <Tool key={tool.name} tool={tool} canChange={props.canChange} onMode={props.onMode} />
          ))}
        </ul>
      )}
    </div>
  )
}

function Tool({ tool, canChange, onMode }: Choosing & { tool: ShownTool }) {
  const t = useStrings()
  const { error, run } = useRequest()
  const [whole, setWhole] = useState(false)
  const warning = tool.problem || (tool.changed && t.changed) || (tool.left_out && t.leftOut)
  return (
    <li className="grid grid-cols-1 gap-1.5 py-2.5">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <span className="wrap-anywhere font-mono text-xs">{tool.name}</span>
        {canChange && !tool.problem ? (
          <Segments
            label={tool.name}
            options={t.modes}
            value={tool.mode}
            onChange={(mode) => run(() => onMode({ version: tool.version, mode }))}
          />
        ) : (
          <span className="text-muted">{t.modes[tool.mode]}</span>
        )}
      </div>
      {/* The description is never cut short: an admin vouches for all that the model is told. */}
      <p className={cx('wrap-anywhere text-muted text-xs', whole && 'whitespace-pre-wrap')}>
        {tool.description}
      </p>
      {warning && <p className="text-warning text-xs">{warning}</p>}
      {error && <Notice tone="danger">{error.message}</Notice>}
      {!tool.problem && (
        <Fold open={whole} onToggle={setWhole} className="h-6! justify-self-start text-xs">
          {t.definition}
        </Fold>
      )}
      {whole && (
        <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg bg-hover px-2.5 py-2 font-mono text-xs">
          {JSON.stringify(JSON.parse(tool.parameters), null, 2)}
        </pre>
      )}
    </li>
  )
}
