import { useEffect, useState } from 'react'
import { Link } from 'wouter'
import { useRequest } from '../accounts/useRequest'
import type { AuditEntry, AuditPage } from '../api.generated'
import { useStrings as useAppStrings } from '../app/strings'
import { useToolTitle } from '../chat/cards/titles'
import { useFormat } from '../i18n/format'
import { Fetching, NoRows, Row, Rows, Section } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { useSharedProjects, Whose } from '../settings/Whose'
import { useStrings as useSpendingStrings } from '../spending/strings'
import { useSession } from '../sync/account'
import { api } from '../sync/api'
import { useRights } from '../sync/indexes'
import { Button } from '../ui/Button'
import { Input, Select } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { useStrings } from './strings'

const PAUSE_MS = 250

export function AuditLog() {
  const t = useStrings()
  const { admin } = useSession()
  const projects = useSharedProjects('admin', 'owner')
  const [chosen, choose] = useState<string>()
  const whose = chosen ?? (admin ? 'site' : projects[0])
  return (
    <Section
      title={t.title}
      text={t.text}
      action={
        whose && (
          <Whose first={admin ? { site: t.site } : {}} projects={projects} value={whose} onChange={choose} />
        )
      }
    >
      {whose ? <Filtered project={whose === 'site' ? '' : whose} /> : <NoRows>{t.notYours}</NoRows>}
    </Section>
  )
}

/** With no project, it is the whole site's log. */
function Filtered({ project }: { project: string }) {
  const t = useStrings()
  const [action, setAction] = useState('')
  const [typed, setTyped] = useState('')
  const [q, setQ] = useState('')
  useEffect(() => {
    const pause = setTimeout(() => setQ(typed.trim().toWellFormed()), PAUSE_MS)
    return () => clearTimeout(pause)
  }, [typed])
  const filter = String(
    new URLSearchParams(Object.entries({ project, action, q }).filter(([, value]) => value)),
  )
  return (
    <>
      <div className="grid @xl:grid-cols-2 grid-cols-1 gap-2">
        <Input
          type="search"
          aria-label={t.who}
          placeholder={t.who}
          maxLength={200}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Select aria-label={t.what} value={action} onChange={(event) => setAction(event.target.value)}>
          <option value="">{t.everything}</option>
          {Object.entries(t.actions).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </Select>
      </div>
      <Entries key={filter} filter={filter} narrowed={!!(action || q)} />
    </>
  )
}

function Entries({ filter, narrowed }: { filter: string; narrowed: boolean }) {
  const t = useStrings()
  const { noMatch } = useAppStrings()
  const first = useFetched<AuditPage>(`/api/audit?${filter}`)
  const [older, setOlder] = useState<AuditPage[]>([])
  const { busy, error, run } = useRequest()
  if (!first.value) return <Fetching {...first} />
  const entries = [first.value, ...older].flatMap((page) => page.entries)
  const { before } = older.at(-1) ?? first.value
  const more = async () =>
    setOlder([...older, await api<AuditPage>('GET', `/api/audit?before=${before}&${filter}`)])
  if (!entries.length) return <NoRows>{narrowed ? noMatch : t.empty}</NoRows>
  return (
    <>
      <Rows>
        {entries.map((entry) => (
          <Entry key={entry.id} entry={entry} />
        ))}
      </Rows>
      {error && <Notice tone="danger">{error.message}</Notice>}
      {before !== null && (
        <Button busy={busy} onClick={() => run(more)}>
          {t.older}
        </Button>
      )}
    </>
  )
}

function Entry({ entry }: { entry: AuditEntry }) {
  const t = useStrings()
  const { privateProject } = useSpendingStrings()
  const format = useFormat()
  const toolTitle = useToolTitle()
  const isMember = useRights(entry.project ?? '').role
  const { action, detail } = entry
  const subject = action.startsWith('tool.')
    ? toolTitle(entry.subject)
    : entry.subject || (action.startsWith('limit.') && t.site)
  // A limit is "$5", a number of tokens, or both.
  const details =
    action === 'limit.set'
      ? detail.split(' ').map((word) => (word.startsWith('$') ? word : t.tokens(Number(word))))
      : [action === 'secret.used' ? toolTitle(detail) : (t.details.get(detail) ?? detail)]
  const project = entry.private ? privateProject(entry.project_name) : entry.project_name
  return (
    <Row
      title={
        <>
          {t.actions[action]}{' '}
          <span className="ml-1 font-normal text-muted">
            {[subject, ...details].filter(Boolean).join(' · ')}
          </span>
        </>
      }
      text={[entry.actor || t.commandLine, project, format.moment(entry.at)].filter(Boolean).join(' · ')}
    >
      {entry.chat && isMember && (
        <Link href={`/p/${entry.project}/c/${entry.chat}`} className="text-accent text-xs hover:underline">
          {t.chat}
        </Link>
      )}
    </Row>
  )
}
