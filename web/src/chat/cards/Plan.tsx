import { Circle, CircleCheck, CircleDot, ListChecks } from 'lucide-react'
import { useState } from 'react'
import type { PlanStep } from '../../api.generated'
import { cx } from '../../ui/cx'
import { Fold } from '../Fold'
import { useStrings } from './strings'

const MARKS = {
  pending: [Circle, 'text-faint'],
  active: [CircleDot, 'text-accent'],
  done: [CircleCheck, 'text-success'],
} as const

export function Plan({ steps }: { steps: PlanStep[] }) {
  const t = useStrings()
  const [open, setOpen] = useState(false)
  const done = steps.filter((step) => step.status === 'done').length
  const next =
    steps.find((step) => step.status === 'active') ?? steps.find((step) => step.status === 'pending')
  return (
    <section aria-label={t.plan} className="rounded-xl border bg-side px-3">
      <Fold open={open} onToggle={setOpen} className="w-full">
        <ListChecks aria-hidden />
        <span className="font-medium text-ink">{t.plan}</span>
        <span className="shrink-0 text-xs tabular-nums">{t.progress(done, steps.length)}</span>
        <span className="flex-1 truncate">{!open && next?.text}</span>
      </Fold>
      {open && (
        <ol className="grid max-h-[calc(25*var(--vh))] gap-1.5 overflow-y-auto pt-0.5 pb-2.5">
          {steps.map(({ text, status }, index) => {
            const [Icon, colour] = MARKS[status]
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: a step has no identity but its place
              <li key={index} className={cx('wrap-anywhere flex gap-2', status === 'done' && 'text-faint')}>
                <Icon role="img" aria-label={t.stepStatuses[status]} className={cx('mt-0.5', colour)} />
                {text}
              </li>
            )
          })}
        </ol>
      )}
    </section>
  )
}
