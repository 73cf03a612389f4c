import { Link2 } from 'lucide-react'
import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { Invitation, Role } from '../api.generated'
import { useFormat } from '../i18n/format'
import { Fetching, NoRows, Row, Rows, Section } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { InviteDialog } from './InviteDialog'
import { useStrings } from './strings'

/** A project's open invitations or, with no project, the site's. */
export function Invitations({ project, mine }: { project?: string; mine?: Role }) {
  const t = useStrings()
  const format = useFormat()
  const open = useFetched<Invitation[]>(`/api/invitations${project ? `?project=${project}` : ''}`)
  const { error, run } = useRequest()
  const [inviting, setInviting] = useState(false)
  const revoke = (id: string) => run(() => api('DELETE', `/api/invitations/${id}`).finally(open.reload))
  return (
    <Section
      title={t.invitations}
      text={project ? t.invitationsText : t.siteInvitationsText}
      action={
        <Button icon={Link2} onClick={() => setInviting(true)}>
          {t.invite}
        </Button>
      }
    >
      {error && <Notice tone="danger">{error.status === 404 ? t.alreadyGone : error.message}</Notice>}
      <Fetching {...open} />
      {open.value?.length === 0 && <NoRows>{t.noInvitations}</NoRows>}
      {!!open.value?.length && (
        <Rows>
          {open.value.map(({ id, note, role, maker, expires }) => (
            <Row
              key={id}
              title={[note || t.invitation, role && t.roles[role]].filter(Boolean).join(' · ')}
              text={t.madeBy(maker.name, format.moment(expires))}
            >
              <Button size="sm" onClick={() => revoke(id)}>
                {t.revoke}
              </Button>
            </Row>
          ))}
        </Rows>
      )}
      {inviting && (
        <InviteDialog project={project} mine={mine} onMade={open.reload} onClose={() => setInviting(false)} />
      )}
    </Section>
  )
}
