import type { ComponentProps } from 'react'
import type { Role } from '../api.generated'
import { Select } from '../ui/Input'
import { useStrings } from './strings'

export const ROLES: Role[] = ['viewer', 'editor', 'admin', 'owner']

interface Props extends ComponentProps<typeof Select> {
  /** The chooser's own role, since only an owner makes owners. */
  mine?: Role
  onChoose(role: Role): void
}

export function RoleSelect({ mine, onChoose, ...props }: Props) {
  const t = useStrings()
  return (
    <Select {...props} onChange={(event) => onChoose(event.target.value as Role)}>
      {ROLES.filter((role) => role !== 'owner' || mine === 'owner').map((role) => (
        <option key={role} value={role}>
          {t.roles[role]}
        </option>
      ))}
    </Select>
  )
}
