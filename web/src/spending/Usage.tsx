import { ChevronLeft, ChevronRight } from 'lucide-react'
import { useState } from 'react'
import type { Share, UsageReport } from '../api.generated'
import { Fetching, NoRows, Section } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { useSharedProjects, Whose } from '../settings/Whose'
import { useDevice, useSession } from '../sync/account'
import { IconButton } from '../ui/Button'
import { Segments } from '../ui/Segments'
import { Days, hasLimit, Shares, Spent, type Unit } from './charts'
import { useStrings } from './strings'

export function Usage() {
  const t = useStrings()
  const { admin } = useSession()
  const projects = useSharedProjects('admin', 'owner')
  const [whose, setWhose] = useState(admin ? 'site' : 'mine')
  const [back, setBack] = useState(0)
  const [unit, setUnit] = useState<Unit>()
  const now = new Date(useDevice().now() * 1000)
  const month = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back))
  const scope = whose === 'mine' ? '' : whose === 'site' ? '&site=true' : `&project=${whose}`
  const path = `/api/usage?month=${month.toISOString().slice(0, 7)}${scope}`
  return (
    <Section
      title={t.usage}
      text={t.usageText}
      action={
        <Whose
          first={{ mine: t.mine, ...(admin && { site: t.site }) }}
          projects={projects}
          value={whose}
          onChange={setWhose}
        />
      }
    >
      <div className="flex items-center gap-1">
        <h3 className="flex-1 font-medium first-letter:uppercase">{t.format.month(month)}</h3>
        <IconButton icon={ChevronLeft} label={t.earlier} onClick={() => setBack(back + 1)} />
        <IconButton icon={ChevronRight} label={t.later} disabled={!back} onClick={() => setBack(back - 1)} />
      </div>
      <Report key={path} path={path} month={month} whose={whose} unit={unit} onUnit={setUnit} />
    </Section>
  )
}

function Report(props: { path: string; month: Date; whose: string; unit?: Unit; onUnit(unit: Unit): void }) {
  const t = useStrings()
  const fetched = useFetched<UsageReport>(props.path)
  const report = fetched.value
  if (!report) return <Fetching {...fetched} />
  const sum = (field: keyof Omit<Share, 'key' | 'name' | 'private'>) =>
    report.days.reduce((total, day) => total + day[field], 0)
  const unit = props.unit ?? (sum('cost') ? 'cost' : 'tokens')
  const { tokens } = t.format
  const kinds = (['people', 'projects', 'models'] as const).filter(
    (kind) => props.whose === 'site' || kind !== (props.whose === 'mine' ? 'people' : 'projects'),
  )
  return (
    <>
      <dl className="grid grid-cols-3 divide-x rounded-xl border bg-raised">
        <Total name={t.units.cost} value={t.format.cost(sum('cost'))} />
        <Total
          name={t.units.tokens}
          value={tokens(sum('input') + sum('output'))}
          note={t.split(tokens(sum('input')), tokens(sum('output')))}
        />
        <Total
          name={t.requests}
          value={tokens(sum('requests'))}
          note={sum('estimated') ? t.estimated(sum('estimated')) : ''}
        />
      </dl>
      {report.budget && hasLimit(report.budget) && (
        <div className="grid gap-1 rounded-xl border bg-raised p-4 text-muted">
          <h3 className="font-medium text-ink">{t.monthlyLimit}</h3>
          <Spent budget={report.budget} />
        </div>
      )}
      {report.days.length ? (
        <>
          <div className="justify-self-start">
            <Segments label={t.unit} options={t.units} value={unit} onChange={props.onUnit} />
          </div>
          <Days month={props.month} days={report.days} unit={unit} />
          {kinds.map((kind) => (
            <Shares key={kind} title={t.by[kind]} shares={report[kind]} unit={unit} />
          ))}
        </>
      ) : (
        <NoRows>{t.nothing}</NoRows>
      )}
    </>
  )
}

function Total({ name, value, note }: { name: string; value: string; note?: string }) {
  return (
    <div className="min-w-0 break-words @xl:p-4 p-3">
      <dt className="text-muted">{name}</dt>
      <dd className="font-semibold @xl:text-2xl text-lg tabular-nums tracking-tight">{value}</dd>
      {note && <dd className="text-faint text-xs">{note}</dd>}
    </div>
  )
}
