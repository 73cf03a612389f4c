import { newId } from '@plait/sync'
import { ChevronsUpDown, Folder, Lock, Pencil, Plus, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { go } from '../app/place'
import { useCommon } from '../i18n/common'
import { useSession } from '../sync/account'
import { useSend } from '../sync/commands'
import { useMemberships, useProject, useRights } from '../sync/indexes'
import { NameDialog } from '../ui/Dialog'
import { Logo } from '../ui/Logo'
import { Menu, MenuItem, MenuLabel, MenuSeparator } from '../ui/Menu'
import { useStrings } from './strings'

export function ProjectSwitcher({ project }: { project: string }) {
  const t = useStrings()
  const common = useCommon()
  const send = useSend()
  const name = useProject(project)?.name
  const memberships = useMemberships()
  const { role, admin, shared } = useRights(project)
  const [dialog, setDialog] = useState<'create' | 'rename' | null>(null)

  function create(name: string) {
    const project_id = newId()
    send({ type: 'project.create', project_id, name })
    go({ project: project_id })
  }

  const trigger = (
    <button
      type="button"
      aria-label={`${t.project}: ${name ?? ''}`}
      className="flex h-8 min-w-0 items-center gap-2 rounded-lg pr-2 pl-1.5 font-semibold hover:bg-hover"
    >
      <Logo />
      <span className="truncate">{name ?? 'Plait'}</span>
      <ChevronsUpDown aria-hidden className="size-3.5 text-faint" />
    </button>
  )
  return (
    <>
      <Menu trigger={trigger}>
        <MenuLabel>{t.projects}</MenuLabel>
        {[...memberships.keys()].map((id) => (
          <ProjectItem key={id} id={id} current={id === project} />
        ))}
        <MenuSeparator />
        <MenuItem icon={Plus} onSelect={() => setDialog('create')}>
          {t.newProject}
        </MenuItem>
        <MenuItem icon={Pencil} disabled={!admin} onSelect={() => setDialog('rename')}>
          {t.renameProject}
        </MenuItem>
        {shared && role === 'owner' && (
          <MenuItem icon={Trash2} onSelect={() => go({ project, list: 'members' })}>
            {t.deleteProject}
          </MenuItem>
        )}
      </Menu>
      {dialog === 'create' && (
        <NameDialog
          title={t.newProject}
          description={t.newProjectText}
          action={common.create}
          onClose={() => setDialog(null)}
          onSubmit={create}
        />
      )}
      {dialog === 'rename' && (
        <NameDialog
          title={t.renameProject}
          action={common.rename}
          initial={name}
          onClose={() => setDialog(null)}
          onSubmit={(name) => send({ type: 'project.rename', project_id: project, name })}
        />
      )}
    </>
  )
}

function ProjectItem({ id, current }: { id: string; current: boolean }) {
  const own = useSession().project === id
  const name = useProject(id)?.name
  return (
    <MenuItem icon={own ? Lock : Folder} checked={current} onSelect={() => go({ project: id })}>
      {name ?? '…'}
    </MenuItem>
  )
}
