import { ChevronDown, Gauge } from 'lucide-react'
import type { ReactNode, Ref } from 'react'
import type { Context } from '../../api.generated'
import { useFormat } from '../../i18n/format'
import { useSite } from '../../sync/site'
import { Button } from '../../ui/Button'
import { Menu, MenuItem, MenuLabel, MenuSeparator } from '../../ui/Menu'
import { Tooltip } from '../../ui/Tooltip'
import { modelName } from '../modelName'
import type { Setup } from '../sending'
import { useStrings } from './strings'

interface Props {
  setup: Setup
  onChange(setup: Setup): void
}

/** A provider may have hundreds, so they are worked out only while the menu is open. */
function ModelItems({ choice }: { choice(model: string): { checked: boolean; onSelect(): void } }) {
  const t = useStrings()
  const format = useFormat()
  const { models } = useSite()
  return (
    <>
      {models.size > 0 && <MenuSeparator />}
      {[...models]
        .sort(([a], [b]) => a.localeCompare(b))
        .map(([id, model]) => (
          <MenuItem
            key={id}
            hint={[
              model.provider_name,
              t.window(format.compact(model.context_window)),
              ...(model.tools ? [] : [t.noTools]),
            ].join(' · ')}
            {...choice(id)}
          >
            {model.name}
          </MenuItem>
        ))}
    </>
  )
}

/** `children` end the menu. */
export function ModelPicker({
  setup,
  onChange,
  ref,
  children,
}: Props & { ref: Ref<HTMLButtonElement>; children?: ReactNode }) {
  const t = useStrings()
  const { choices } = useSite()
  const standard = choices.default ? modelName(choices.default) : undefined
  const name = setup.model === 'auto' ? t.auto : setup.model ? modelName(setup.model) : (standard ?? t.model)
  const choice = (model: string | null) => ({
    checked: setup.model === model,
    onSelect: () => onChange({ ...setup, model }),
  })
  const trigger = (
    <Button
      ref={ref}
      size="sm"
      variant="ghost"
      aria-label={`${t.model}: ${name}`}
      className="min-w-0 shrink! max-sm:px-1.5!"
    >
      <span className="truncate">{name}</span>
      <ChevronDown aria-hidden className="size-3.5 max-sm:hidden" />
    </Button>
  )
  return (
    <Menu trigger={trigger} side="top">
      <MenuItem hint={standard} {...choice(null)}>
        {t.default}
      </MenuItem>
      <MenuItem hint={t.autoHint} {...choice('auto')}>
        {t.auto}
      </MenuItem>
      <ModelItems choice={choice} />
      {children}
    </Menu>
  )
}

export function EffortPicker({ setup, onChange }: Props) {
  const t = useStrings()
  const name = setup.effort && t.efforts[setup.effort]
  const trigger = (
    <Button size="sm" variant="ghost" icon={Gauge} aria-label={`${t.effort}: ${name ?? t.default}`}>
      {name ?? t.effortShort}
    </Button>
  )
  return (
    <Menu trigger={trigger} side="top">
      <Efforts setup={setup} onChange={onChange} />
    </Menu>
  )
}

function Efforts({ setup, onChange }: Props) {
  const t = useStrings()
  return (
    <>
      <MenuLabel>{t.effort}</MenuLabel>
      {([null, 'low', 'medium', 'high'] as const).map((effort) => (
        <MenuItem
          key={effort}
          checked={setup.effort === effort}
          onSelect={() => onChange({ ...setup, effort })}
        >
          {effort ? t.efforts[effort] : t.default}
        </MenuItem>
      ))}
    </>
  )
}

/** The effort and the context as the end of the model's menu, for a composer that has no room for them. */
export function TuckedAway({ context, ...props }: Props & { context?: Context | null }) {
  const t = useStrings()
  const format = useFormat()
  return (
    <>
      <MenuSeparator />
      <Efforts {...props} />
      {context && (
        <>
          <MenuSeparator />
          <MenuLabel>{t.contextUse(format.compact(context.used), format.compact(context.window))}</MenuLabel>
        </>
      )}
    </>
  )
}

export function ContextMeter({ context: { used, window } }: { context: Context }) {
  const t = useStrings()
  const format = useFormat()
  const percent = Math.min(100, Math.ceil((100 * used) / window))
  return (
    <Tooltip label={t.contextUse(format.compact(used), format.compact(window))}>
      {/* biome-ignore lint/a11y/useSemanticElements: a <meter> cannot be drawn as a ring */}
      <span
        role="meter"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the focus raises its tooltip
        tabIndex={0}
        aria-label={t.context}
        aria-valuenow={percent}
        className="flex shrink-0 items-center gap-1.5 rounded-lg px-1.5 py-1 text-faint text-xs tabular-nums"
      >
        <svg aria-hidden="true" viewBox="0 0 16 16" fill="none" strokeWidth="2" className="size-4 -rotate-90">
          <circle cx="8" cy="8" r="6" className="stroke-line-strong" />
          <circle
            cx="8"
            cy="8"
            r="6"
            pathLength="100"
            strokeDasharray={`${percent} 100`}
            className={percent < 70 ? 'stroke-accent' : 'stroke-warning'}
          />
        </svg>
        {percent}%
      </span>
    </Tooltip>
  )
}
