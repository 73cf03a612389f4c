import { Plus } from 'lucide-react'
import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { Services, ShownService } from '../api.generated'
import { Fetching, NoRows, Row, Rows, Section } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { useSharedProjects, Whose } from '../settings/Whose'
import { useSession } from '../sync/account'
import { api } from '../sync/api'
import { useMemberships, useRights } from '../sync/indexes'
import { Button } from '../ui/Button'
import { Confirm } from '../ui/Dialog'
import { Notice } from '../ui/Notice'
import { Segments } from '../ui/Segments'
import { McpTools } from './McpTools'
import { type Editing, ServiceDialog } from './ServiceDialog'
import { useStrings } from './strings'

export function OutsideTools() {
  const t = useStrings()
  const { admin } = useSession()
  const projects = useSharedProjects('editor', 'admin', 'owner')
  const own = [...useMemberships()].find(([, held]) => held.private)?.[0]
  const [chosen, choose] = useState<string>()
  const project = chosen ?? (admin ? '' : own)
  const first = { ...(admin && { '': t.site }), ...(own && { [own]: t.mine }) }
  return (
    <Section
      title={t.title}
      text={t.text}
      action={<Whose first={first} projects={projects} value={project ?? ''} onChange={choose} />}
    >
      {project !== undefined && <Lists key={project} project={project} />}
    </Section>
  )
}

/** With an empty `project`, the site's. */
function Lists({ project }: { project: string }) {
  const t = useStrings()
  const query = project && `?project=${project}`
  const fetched = useFetched<Services>(`/api/services${query}`)
  const canChange = useRights(project).admin || !project
  const { error, run } = useRequest()
  const [editing, setEditing] = useState<Editing>()
  const [removing, setRemoving] = useState<ShownService>()
  if (!fetched.value) return <Fetching {...fetched} />

  const { services, read_pages } = fetched.value
  const change = (method: string, path: string, body?: object) =>
    api(method, `/api/${path}${query}`, body).finally(fetched.reload)
  const isMine = (service: ShownService) => canChange && (service.project ?? '') === project
  const search = services.find(({ kind }) => kind === 'searxng' || kind === 'brave')
  const pages = read_pages ? 'on' : 'off'

  function row(service: ShownService, title = service.name) {
    const { id, kind } = service
    const facts = [
      title !== service.name && service.name,
      kind === 'program' ? t.program : kind !== 'brave' && service.url,
      project && !service.project && t.fromSite,
      kind === 'connection' && (service.writes ? t.readsAndWrites : t.readsOnly),
      service.has_key && t.hasKey,
    ]
    return (
      <Row key={id} title={title} text={facts.filter(Boolean).join(' · ')}>
        {isMine(service) && kind !== 'program' && (
          <div className="flex gap-2">
            <Button size="sm" onClick={() => setEditing({ kind, service })}>
              {t.edit}
            </Button>
            <Button size="sm" onClick={() => setRemoving(service)}>
              {t.remove}
            </Button>
          </div>
        )}
        {(kind === 'mcp' || kind === 'program') && (
          <McpTools
            service={service}
            canChange={isMine(service)}
            onRefresh={() => change('POST', `services/${id}/refresh`)}
            onMode={(choice) => change('PUT', `services/${id}/tool`, choice)}
          />
        )}
      </Row>
    )
  }

  return (
    <>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <Fetching {...fetched} />
      <Rows>
        {search ? (
          row(search, t.search)
        ) : (
          <Row title={t.search} text={t.noSearch}>
            {!project && (
              <Button size="sm" onClick={() => setEditing({ kind: 'searxng' })}>
                {t.setUp}
              </Button>
            )}
          </Row>
        )}
        <Row title={t.pages} text={t.pagesText}>
          {project ? (
            <span className="text-muted">{t[pages]}</span>
          ) : (
            <Segments
              label={t.pages}
              options={{ off: t.off, on: t.on }}
              value={pages}
              onChange={(value) => run(() => change('PUT', 'page-reading', { on: value === 'on' }))}
            />
          )}
        </Row>
      </Rows>
      {(['mcp', 'connection'] as const).map((list) => {
        const words = t.lists[list]
        const listed = services.filter(({ kind }) => (kind === 'program' ? 'mcp' : kind) === list)
        return (
          <section key={list} aria-label={words.title} className="mt-4 grid grid-cols-1 gap-3">
            <div className="grid gap-1">
              <h3 className="font-semibold">{words.title}</h3>
              <p className="text-muted">{words.text}</p>
            </div>
            {listed.length ? <Rows>{listed.map((it) => row(it))}</Rows> : <NoRows>{words.empty}</NoRows>}
            {canChange && (
              <Button icon={Plus} className="justify-self-start" onClick={() => setEditing({ kind: list })}>
                {words.add}
              </Button>
            )}
          </section>
        )
      })}
      {!canChange && <p className="text-faint text-xs">{t.adminsOnly}</p>}
      {editing && (
        <ServiceDialog
          {...editing}
          project={project}
          onSaved={fetched.reload}
          onClose={() => setEditing(undefined)}
        />
      )}
      {removing && (
        <Confirm
          title={t.removeTitle(removing.name)}
          description={t.removeText}
          action={t.remove}
          onClose={() => setRemoving(undefined)}
          onConfirm={() => run(() => change('DELETE', `services/${removing.id}`))}
        />
      )}
    </>
  )
}
