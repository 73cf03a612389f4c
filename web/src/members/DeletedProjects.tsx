import { newId } from '@plait/sync'
import { useRequest } from '../accounts/useRequest'
import type { DeletedProject } from '../api.generated'
import { go } from '../app/place'
import { useFormat } from '../i18n/format'
import { Fetching, NoRows, Row, Rows, Section } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { api } from '../sync/api'
import { useSite } from '../sync/site'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { useStrings } from './strings'

export function DeletedProjects() {
  const t = useStrings()
  const format = useFormat()
  const days = useSite().retention?.trash
  const projects = useFetched<DeletedProject[]>('/api/deleted-projects')
  const { busy, error, run } = useRequest()

  async function restore(project: string) {
    await api('POST', '/api/commands', { id: newId(), type: 'project.restore', project_id: project })
    go({ project })
  }

  return (
    <Section title={t.deletedProjects} text={t.deletedText}>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <Fetching {...projects} />
      {projects.value?.length === 0 && <NoRows>{t.noneDeleted}</NoRows>}
      {!!projects.value?.length && (
        <Rows>
          {projects.value.map(({ id, name, deleted }) => (
            <Row
              key={id}
              title={name}
              text={[
                t.deletedOn(format.day(deleted)),
                days && t.keptUntil(format.day(deleted + days * 86_400)),
              ]
                .filter(Boolean)
                .join(' · ')}
            >
              <Button
                size="sm"
                aria-label={t.restoreOne(name)}
                disabled={busy}
                onClick={() => run(() => restore(id))}
              >
                {t.restore}
              </Button>
            </Row>
          ))}
        </Rows>
      )}
    </Section>
  )
}
