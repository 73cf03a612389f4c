import { newId } from '@plait/sync'
import { Copy, Ellipsis, FileText, Star, Trash2 } from 'lucide-react'
import { ListPage } from '../app/ListPage'
import { go } from '../app/place'
import { useCommon } from '../i18n/common'
import { NoRows, Rows } from '../settings/layout'
import { useAccount, useLink, useOutbox } from '../sync/account'
import { draftDoc, useSend } from '../sync/commands'
import { useRights, useTree } from '../sync/indexes'
import { Button, IconButton } from '../ui/Button'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { Notice } from '../ui/Notice'
import { toast } from '../ui/toast'
import { AddMenu } from './AddMenu'
import { isOffered, type Skill, useSkills } from './skills'
import { useStrings } from './strings'

export function SkillsPage({ project }: { project: string }) {
  const t = useStrings()
  const { edit } = useRights(project)
  const { skills, error } = useSkills(project)
  const offline = useLink() === 'offline'
  const adding = useOutbox().some(
    ({ command, done }) => !done && command.type === 'skill.add' && command.project_id === project,
  )
  const undescribed = skills.some(({ description, problem }) => !description && !problem)
  return (
    <ListPage
      project={project}
      title={t.kinds.skill}
      intro={t.intro}
      action={edit && <AddMenu project={project} />}
      empty={false}
    >
      {adding && <Notice>{t.adding}</Notice>}
      {offline
        ? undescribed && <Notice>{t.partial}</Notice>
        : error && <Notice tone="danger">{error.message}</Notice>}
      {(['skill', 'command'] as const).map((kind) => {
        const rows = skills.filter((skill) => skill.kind === kind)
        return (
          <section key={kind} aria-label={t.kinds[kind]} className="grid grid-cols-1 gap-2">
            {kind === 'command' && <h2 className="mt-2 font-medium text-muted">{t.kinds.command}</h2>}
            {rows.length ? (
              <Rows>
                {rows.map((skill) => (
                  <SkillRow key={skill.file ?? skill.name} project={project} skill={skill} />
                ))}
              </Rows>
            ) : (
              kind === 'command' && <NoRows>{t.noCommands}</NoRows>
            )}
          </section>
        )
      })}
    </ListPage>
  )
}

function SkillRow({ project, skill }: { project: string; skill: Skill }) {
  const t = useStrings()
  const common = useCommon()
  const send = useSend()
  const { device, session } = useAccount()
  const { edit } = useRights(project)
  const tree = useTree(project)
  const { name, file, favourite } = skill

  function begin() {
    const draft = device.open(draftDoc(session.person.id, project))
    draft.state.get().doc.getText('content').insert(0, `/${name} `)
    draft.release()
    go({ project })
  }

  function copy() {
    const file_id = newId()
    send({ type: 'skill.copy', project_id: project, file_id, name })
    go({ project, file: file_id, alone: true })
  }

  function remove(id: string) {
    const above = skill.kind === 'skill' && tree.get(id)?.path.replace(/\/[^/]+$/, '')
    const folder = [...tree.values()].find((it) => !it.trashed && !it.implied && it.path === above)
    const file_id = folder?.id ?? id
    send({ type: 'file.delete', file_id })
    toast(t.trashed(name), { label: common.undo, run: () => send({ type: 'file.restore', file_id }) })
  }
  return (
    <li className="flex flex-wrap items-start gap-2 py-3 pr-2.5 pl-2">
      <IconButton
        icon={Star}
        label={t.favourite(name)}
        aria-pressed={favourite}
        className="-my-1.5 aria-pressed:bg-transparent! aria-pressed:text-accent! aria-pressed:*:fill-current"
        onClick={() => send({ type: 'skill.favour', name, favourite: !favourite })}
      />
      <div className="wrap-anywhere grid min-w-0 flex-1 basis-48 grid-cols-1 gap-0.5">
        <p>
          <span className="mr-2 font-medium">/{name}</span>
          <span className="text-faint text-xs">{file ? skill.hint : t.builtIn}</span>
        </p>
        <p dir="auto" className={skill.problem ? 'text-danger' : 'line-clamp-3 text-muted'}>
          {skill.problem || skill.description}
        </p>
      </div>
      <span className="-my-1 ml-auto flex items-center gap-1">
        {edit && isOffered(skill) && (
          <Button size="sm" onClick={begin}>
            {t.use}
          </Button>
        )}
        {(edit || file) && (
          <Menu align="end" trigger={<IconButton icon={Ellipsis} label={t.actions(name)} />}>
            {file ? (
              <MenuItem icon={FileText} onSelect={() => go({ project, file, alone: true })}>
                {t.open}
              </MenuItem>
            ) : (
              <MenuItem icon={Copy} onSelect={copy}>
                {t.copy}
              </MenuItem>
            )}
            {edit && file && (
              <>
                <MenuSeparator />
                <MenuItem danger icon={Trash2} onSelect={() => remove(file)}>
                  {common.delete}
                </MenuItem>
              </>
            )}
          </Menu>
        )}
      </span>
    </li>
  )
}
