import { newId } from '@plait/sync'
import { FileArchive, FolderUp, Plus } from 'lucide-react'
import { type ChangeEvent, useRef, useState } from 'react'
import { go } from '../app/place'
import { pickFiles } from '../files/picking'
import { appendText, uploadInto } from '../files/useUploads'
import { useCommon } from '../i18n/common'
import { useAccount } from '../sync/account'
import { useSend } from '../sync/commands'
import { useTree } from '../sync/indexes'
import { Button } from '../ui/Button'
import { NameDialog } from '../ui/Dialog'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { toast } from '../ui/toast'
import { asName, ICONS, type Skill } from './skills'
import { useStrings } from './strings'

const LITTER = /\/(\.git|__pycache__|\.DS_Store|Thumbs\.db|desktop\.ini)(\/|$)/i

export function AddMenu({ project }: { project: string }) {
  const t = useStrings()
  const common = useCommon()
  const account = useAccount()
  const send = useSend()
  const tree = useTree(project)
  const folderField = useRef<HTMLInputElement>(null)
  const [naming, setNaming] = useState<Skill['kind']>()

  function isFree(path: string) {
    const taken = [...tree.values()].find((it) => !it.trashed && it.path.toLowerCase() === path.toLowerCase())
    if (taken) toast(t.taken(taken.path))
    return !taken
  }

  function create(kind: Skill['kind'], name: string) {
    const [file, path] = [newId(), kind === 'skill' ? `Skills/${name}/SKILL.md` : `Commands/${name}.md`]
    if (!isFree(path)) return
    send({ type: 'file.create', file_id: file, project_id: project, path })
    appendText(
      account.device,
      `file:${file}`,
      kind === 'skill' ? t.templates.skill(name) : t.templates.command,
    )
    go({ project, file, alone: true })
  }

  const addZips = () =>
    pickFiles((picked) => {
      for (const { file } of picked)
        send({
          type: 'skill.add',
          project_id: project,
          upload_id: account.device.upload(file, { name: file.name }),
        })
    })

  function addFolder({ target }: ChangeEvent<HTMLInputElement>) {
    const picked = Array.from(target.files ?? [], (file) => ({
      file,
      path: `Skills/${file.webkitRelativePath}`,
    }))
    target.value = ''
    const folder = picked.flatMap(({ path }) => /^([^/]+\/[^/]+)\/skill\.md$/i.exec(path)?.[1] ?? [])[0]
    if (!folder) return toast(t.noMain)
    const wanted = picked.filter(({ path }) => !LITTER.test(path))
    if (isFree(folder)) uploadInto(account, project, undefined, wanted)
  }
  const trigger = (
    <Button variant="primary" icon={Plus}>
      {t.add}
    </Button>
  )
  return (
    <>
      <Menu align="end" trigger={trigger}>
        {(['skill', 'command'] as const).map((kind) => (
          <MenuItem key={kind} icon={ICONS[kind]} onSelect={() => setNaming(kind)}>
            {t.create[kind]}
          </MenuItem>
        ))}
        <MenuSeparator />
        <MenuItem icon={FileArchive} onSelect={addZips}>
          {t.fromZip}
        </MenuItem>
        <MenuItem icon={FolderUp} onSelect={() => folderField.current?.click()}>
          {t.fromFolder}
        </MenuItem>
      </Menu>
      <input ref={folderField} hidden type="file" {...{ webkitdirectory: '' }} onChange={addFolder} />
      {naming && (
        <NameDialog
          title={t.create[naming]}
          description={t.createText}
          action={common.create}
          maxLength={64}
          onClose={() => setNaming(undefined)}
          onSubmit={(name) => create(naming, asName(name))}
        />
      )}
    </>
  )
}
