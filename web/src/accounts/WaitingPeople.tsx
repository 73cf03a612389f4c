import type { Waiting } from '../api.generated'
import { useStrings as useMemberStrings } from '../members/strings'
import { Row, Rows, Section } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { useStrings } from './strings'
import { useRequest } from './useRequest'

/** Shows only after a restore that could not tell who had lost access since. */
export function WaitingPeople() {
  const t = useStrings()
  const names = useMemberStrings().roles
  const { value: waiting, reload } = useFetched<Waiting[]>('/api/admin/waiting')
  const { busy, error, run } = useRequest()
  const admit = (people: string[]) => run(() => api('POST', '/api/admin/waiting', { people }).then(reload))
  if (!waiting?.length) return null
  const all = (
    <Button variant="primary" disabled={busy} onClick={() => admit(waiting.map(({ id }) => id))}>
      {t.admitAll}
    </Button>
  )
  return (
    <Section title={t.waitingTitle} text={t.waitingText} action={all}>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <Rows>
        {waiting.map(({ id, name, roles }) => (
          <Row
            key={id}
            title={name}
            text={roles.map(([project, role]) => `${project}: ${names[role]}`).join(' · ') || t.noShared}
          >
            <Button size="sm" aria-label={t.admitOne(name)} disabled={busy} onClick={() => admit([id])}>
              {t.admit}
            </Button>
          </Row>
        ))}
      </Rows>
    </Section>
  )
}
