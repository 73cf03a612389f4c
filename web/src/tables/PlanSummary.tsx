import { ArrowRight } from 'lucide-react'
import type { TablePlan } from '../api.generated'
import { Notice } from '../ui/Notice'
import { useStrings as usePlanStrings } from './planStrings'
import { useStrings } from './strings'

const CELL = 'max-w-48 truncate py-1 pr-3 text-left'

/** What a plan does to rows. The import dialog has its own form for the columns. */
export function PlanCounts({ plan }: { plan: TablePlan }) {
  const t = usePlanStrings()
  const isImport = !!plan.source
  const counts = [
    isImport ? t.added(plan.added) : plan.deleted ? t.deleted(plan.deleted) : t.changed(plan.changed),
    plan.spared > 0 && t.spared(plan.spared),
    plan.present > 0 && t.present(plan.present),
    plan.repeated > 0 && (plan.skip_repeats ? t.repeatsSkipped : t.repeatsAdded)(plan.repeated),
    plan.left_out.length > 0 && t.leftOut(plan.left_out.map((line) => `“${line}”`).join(', ')),
  ].filter((line) => typeof line === 'string')
  return (
    <>
      <ul className="grid grid-cols-1 gap-0.5 break-words text-muted *:first:font-medium *:first:text-ink">
        {counts.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
      {plan.invalid > 0 && (
        <Notice tone="warning">
          {t.invalid(plan.invalid)}
          {plan.misfits.map(({ line, column, value }) => (
            <span key={`${line} ${column}`} className="block truncate text-muted text-xs">
              {(isImport ? t.line : t.row)(line)}, {column}: {value}
            </span>
          ))}
        </Notice>
      )}
    </>
  )
}

/** A plan on the agent's approval card. */
export default function PlanSummary({ plan, replanned }: { plan: TablePlan; replanned: boolean }) {
  const t = usePlanStrings()
  const { types } = useStrings()
  const blank = <span className="text-faint">{t.blank}</span>
  const arrow = <ArrowRight role="img" aria-label={t.becomes} className="size-3.5 text-faint" />
  const rows = new Set(plan.changes.map(({ row }) => row)).size
  return (
    <div className="grid grid-cols-1 gap-2">
      {replanned && <Notice tone="warning">{t.replanned}</Notice>}
      <p className="wrap-anywhere text-muted">
        {[plan.source && plan.sheets.length > 1 ? `${plan.source} (${plan.sheet})` : plan.source, plan.path]
          .filter(Boolean)
          .join(' → ')}
        {plan.zone && ` · ${plan.zone}`}
      </p>
      <PlanCounts plan={plan} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <div tabIndex={0} className="max-h-56 overflow-auto text-xs">
        <table className="w-full">
          <tbody className="*:border-t">
            {plan.columns.map(({ source, name, type, is_new, examples }) => (
              <tr key={source}>
                <td className={CELL}>{source}</td>
                <td className="pr-3">{arrow}</td>
                <td className={CELL}>
                  {name || t.leaveOut}{' '}
                  <span className="text-faint">
                    {name && `${types[type]}${is_new ? `, ${t.isNew}` : ''}`}
                  </span>
                </td>
                <td className={`${CELL} text-faint`}>{examples.join(' · ')}</td>
              </tr>
            ))}
            {plan.changes.map(({ row, column, before, after }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: two rows can look alike
              <tr key={index}>
                <td className={CELL}>{row || blank}</td>
                {column && (
                  <>
                    <td className={`${CELL} text-faint`}>{column}</td>
                    <td className={`${CELL} text-muted`}>{before || blank}</td>
                    <td className="pr-3">{arrow}</td>
                    <td className={`${CELL} font-medium`}>{after || blank}</td>
                  </>
                )}
              </tr>
            ))}
          </tbody>
        </table>
        {plan.changed + plan.deleted > Math.max(rows, plan.changes.length) && (
          <p className="border-t py-1 text-faint">{t.onlyExamples}</p>
        )}
      </div>
    </div>
  )
}
