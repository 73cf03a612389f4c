import type { Role } from '../api.generated'
import { defineStrings } from '../i18n/language'
import { useMemberships, useProject } from '../sync/indexes'
import { Select } from '../ui/Input'

const useLabel = defineStrings('Whose', 'Чьё')

/** The shared projects in which this person has one of the roles. */
export const useSharedProjects = (...roles: Role[]) =>
  [...useMemberships()].filter(([, held]) => !held.private && roles.includes(held.role)).map(([id]) => id)

function ProjectOption({ id }: { id: string }) {
  return <option value={id}>{useProject(id)?.name}</option>
}

interface Props {
  /** The choices that come before the projects, by value. */
  first: Record<string, string>
  projects: string[]
  value: string
  onChange(value: string): void
}

/** Chooses whose records a page shows. With nothing to choose from, it is not drawn. */
export function Whose({ first, projects, value, onChange }: Props) {
  const label = useLabel()
  if (Object.keys(first).length + projects.length < 2) return null
  return (
    <Select
      aria-label={label}
      className="w-48"
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      {Object.entries(first).map(([id, name]) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
      {projects.map((id) => (
        <ProjectOption key={id} id={id} />
      ))}
    </Select>
  )
}
