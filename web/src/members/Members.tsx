import { newId } from '@plait/sync'
import { Lock, LogOut, UserMinus } from 'lucide-react'
import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { Member, Role } from '../api.generated'
import { go } from '../app/place'
import { FEW, useFilter } from '../app/useFilter'
import { byName } from '../files/paths'
import { Row, Rows, Section } from '../settings/layout'
import { useLink, useSession } from '../sync/account'
import { api } from '../sync/api'
import { useRights } from '../sync/indexes'
import { useRecords, useReplica } from '../sync/replica'
import { Button, IconButton } from '../ui/Button'
import { Confirm } from '../ui/Dialog'
import { Empty } from '../ui/Empty'
import { Notice } from '../ui/Notice'
import { Column, Page } from '../ui/Page'
import { Loading } from '../ui/Spinner'
import { AddMember } from './AddMember'
import { DeleteProject } from './DeleteProject'
import { Invitations } from './Invitations'
import { Named } from './Named'
import { ROLES, RoleSelect } from './RoleSelect'
import { useStrings } from './strings'

const SHOWN = 25

export function Members({ project }: { project: string }) {
  const t = useStrings()
  const isPrivate = useSession().project === project
  const { role, admin } = useRights(project)
  return (
    <Page title={t.members}>
      {isPrivate ? (
        <Empty icon={Lock} title={t.privateTitle} text={t.privateText} />
      ) : (
        <Column sections>
          <People project={project} />
          {admin && <Invitations project={project} mine={role} />}
          {role === 'owner' && <DeleteProject project={project} />}
        </Column>
      )}
    </Page>
  )
}

function People({ project }: { project: string }) {
  const t = useStrings()
  const session = useSession()
  const { role: mine, admin } = useRights(project)
  const offline = useLink() !== 'online'
  const members = useRecords<Member>(useReplica(`project:${project}`).state?.doc, 'members')
  const { busy, error, run } = useRequest()
  const [asking, setAsking] = useState<{ name: string; role: Role | null }>()
  const me = session.person.name
  const owners = [...members.values()].filter(({ role }) => role === 'owner').length

  // Not through the outbox: a change of rights must not look done while it waits on a device.
  async function setRole(user: string, role: Role | null) {
    await api('POST', '/api/commands', { id: newId(), type: 'member.set', project_id: project, user, role })
    if (user === me && !role) go({ project: session.project })
  }
  const choose = (name: string, role: Role | null) =>
    role && name !== me ? run(() => setRole(name, role)) : setAsking({ name, role })

  const sorted = [...members].sort(
    ([, a], [, b]) => ROLES.indexOf(b.role) - ROLES.indexOf(a.role) || byName(a.name, b.name),
  )
  const { found, field, more } = useFilter(sorted, ([, { name }]) => name)
  const lastOwner = mine === 'owner' && owners === 1
  const question =
    asking && (asking.role ? t.stepDown : asking.name === me ? t.leaving : t.removing(asking.name))
  return (
    <Section title={t.people} text={t.peopleText}>
      {offline && <Notice>{t.offline}</Notice>}
      {admin && <AddMember mine={mine} members={members} disabled={offline} onAdd={setRole} />}
      {error && <Notice tone="danger">{error.status === 409 ? t.needsOwner : error.message}</Notice>}
      {sorted.length > FEW && field}
      {members.size === 0 ? (
        <Loading />
      ) : (
        <Rows>
          {found.slice(0, SHOWN).map(([id, { name, role }]) => {
            const own = id === session.person.id
            const changeable = admin && (role !== 'owner' || mine === 'owner') && !(own && lastOwner)
            return (
              <Row key={id} title={<Named name={name} own={own} text={t.abilities[role]} />}>
                {changeable ? (
                  <div className="ml-auto flex items-center gap-1">
                    <RoleSelect
                      aria-label={t.roleOf(name)}
                      mine={mine}
                      value={role}
                      disabled={offline || busy}
                      className="touch:w-48 w-40"
                      onChoose={(next) => choose(name, next)}
                    />
                    <IconButton
                      icon={UserMinus}
                      label={t.remove(name)}
                      disabled={offline}
                      className={own ? 'invisible' : undefined}
                      onClick={() => choose(name, null)}
                    />
                  </div>
                ) : (
                  <span className="text-muted">{t.roles[role]}</span>
                )}
              </Row>
            )
          })}
        </Rows>
      )}
      {more(found.length - SHOWN)}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
        <Button icon={LogOut} disabled={offline || lastOwner} onClick={() => choose(me, null)}>
          {t.leaving.action}
        </Button>
        {lastOwner && <p className="text-faint text-xs">{t.needsOwner}</p>}
      </div>
      {asking && question && (
        <Confirm
          {...question}
          onClose={() => setAsking(undefined)}
          onConfirm={() => run(() => setRole(asking.name, asking.role))}
        />
      )}
    </Section>
  )
}
