import { Ellipsis, ShieldCheck, ShieldOff, UserCheck, UserX } from 'lucide-react'
import { useState } from 'react'
import { useRequest } from '../../accounts/useRequest'
import type { Standing } from '../../api.generated'
import { FEW, useFilter } from '../../app/useFilter'
import { byName } from '../../files/paths'
import { useFormat } from '../../i18n/format'
import { Named } from '../../members/Named'
import { useSession } from '../../sync/account'
import { api } from '../../sync/api'
import { IconButton } from '../../ui/Button'
import { Confirm } from '../../ui/Dialog'
import { Menu, MenuItem } from '../../ui/Menu'
import { Notice } from '../../ui/Notice'
import { Fetching, Row, Rows, Section } from '../layout'
import { useFetched } from '../useFetched'
import { useStrings } from './strings'

const SHOWN = 25

type Change = Partial<Pick<Standing, 'admin' | 'disabled'>>

export function People() {
  const t = useStrings()
  const format = useFormat()
  const me = useSession().person.id
  const people = useFetched<Standing[]>('/api/admin/people')
  const { error, run } = useRequest()
  const [asking, setAsking] = useState<[Standing, Change]>()

  async function apply({ id }: Standing, change: Change) {
    await api('PATCH', `/api/admin/people/${id}`, change)
    if (id === me) location.assign('/')
    else await people.reload()
  }
  const choose = (person: Standing, change: Change) =>
    change.disabled === false ? run(() => apply(person, change)) : setAsking([person, change])
  const question = ([{ name }, change]: [Standing, Change]) =>
    (change.disabled ? t.disabling : change.admin ? t.promoting : t.demoting)(name)
  const describe = ({ admin, disabled, seen }: Standing) =>
    [admin && t.administrator, disabled ? t.disabled : seen ? t.seen(format.day(seen)) : t.signedOut]
      .filter(Boolean)
      .join(' · ')

  const all = people.value?.toSorted((a, b) => byName(a.name, b.name)) ?? []
  const { found, field, more } = useFilter(all, ({ name }) => name)
  return (
    <Section title={t.people} text={t.peopleText}>
      {error && <Notice tone="danger">{error.status === 409 ? t.needsAdministrator : error.message}</Notice>}
      <Fetching {...people} />
      {all.length > FEW && field}
      {found.length > 0 && (
        <Rows>
          {found.slice(0, SHOWN).map((person) => (
            <Row
              key={person.id}
              title={<Named name={person.name} own={person.id === me} text={describe(person)} />}
            >
              <Menu align="end" trigger={<IconButton icon={Ellipsis} label={t.manage(person.name)} />}>
                <MenuItem
                  icon={person.admin ? ShieldOff : ShieldCheck}
                  onSelect={() => choose(person, { admin: !person.admin })}
                >
                  {(person.admin ? t.demoting : t.promoting)(person.name).action}
                </MenuItem>
                <MenuItem
                  icon={person.disabled ? UserCheck : UserX}
                  danger={!person.disabled}
                  onSelect={() => choose(person, { disabled: !person.disabled })}
                >
                  {person.disabled ? t.enable : t.disabling(person.name).action}
                </MenuItem>
              </Menu>
            </Row>
          ))}
        </Rows>
      )}
      {more(found.length - SHOWN)}
      {asking && (
        <Confirm
          {...question(asking)}
          onClose={() => setAsking(undefined)}
          onConfirm={() => run(() => apply(...asking))}
        />
      )}
    </Section>
  )
}
