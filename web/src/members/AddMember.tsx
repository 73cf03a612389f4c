import type { Person } from '@plait/sync'
import { useId, useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { Member, Role } from '../api.generated'
import { useFetched } from '../settings/useFetched'
import { Button } from '../ui/Button'
import { Input } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { RoleSelect } from './RoleSelect'
import { useStrings } from './strings'

interface Props {
  mine?: Role
  members: ReadonlyMap<string, Member>
  disabled: boolean
  onAdd(name: string, role: Role): Promise<void>
}

export function AddMember({ mine, members, disabled, onAdd }: Props) {
  const t = useStrings()
  const list = useId()
  const colleagues = useFetched<Person[]>('/api/colleagues').value ?? []
  const { busy, error, run } = useRequest()
  const [name, setName] = useState('')
  const [role, setRole] = useState<Role>('editor')
  const typed = name.trim().toLowerCase()
  const present = [...members.values()].some((member) => member.name.toLowerCase() === typed)
  return (
    <form
      className="flex flex-wrap gap-2"
      onSubmit={(event) => {
        event.preventDefault()
        void run(() => onAdd(name, role).then(() => setName('')))
      }}
    >
      <div className="flex-[9] basis-64">
        <Input
          aria-label={t.userName}
          placeholder={t.addByName}
          list={list}
          autoComplete="off"
          autoCapitalize="none"
          maxLength={60}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
      </div>
      <datalist id={list}>
        {colleagues.map(({ id, name }) => members.has(id) || <option key={id} value={name} />)}
      </datalist>
      <RoleSelect aria-label={t.role} mine={mine} value={role} onChoose={setRole} className="grow basis-44" />
      <Button
        type="submit"
        variant="primary"
        busy={busy}
        disabled={disabled || !typed || present}
        className="h-9"
      >
        {t.add}
      </Button>
      {present && !busy && <p className="basis-full text-faint text-xs">{t.alreadyMember}</p>}
      {error && (
        <Notice tone="danger" className="basis-full">
          {error.status === 404 ? t.nobodyNamed : error.message}
        </Notice>
      )}
    </form>
  )
}
