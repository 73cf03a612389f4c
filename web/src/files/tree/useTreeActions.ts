import { newId } from '@plait/sync'
import { here, move } from '../../app/place'
import { useCommon } from '../../i18n/common'
import { useNewFile } from '../../sidebar/useNewFile'
import { useAccount } from '../../sync/account'
import { useSend } from '../../sync/commands'
import { useTree } from '../../sync/indexes'
import { toast } from '../../ui/toast'
import type { File } from '../expected'
import { isWithin, join, nameOf, parentOf } from '../paths'
import type { Picked } from '../picking'
import { uploadInto } from '../useUploads'
import { follow, reveal, setOpen } from './opened'
import { useStrings } from './strings'

/** Whether a move would do anything, and leave the tree a tree. */
export const canMove = (file: File, folder: string) =>
  parentOf(file.path) !== folder && !isWithin(folder, file.path)

export type TreeActions = ReturnType<typeof useTreeActions>

export function useTreeActions(project: string) {
  const t = useStrings()
  const common = useCommon()
  const account = useAccount()
  const send = useSend()
  const files = useTree(project)
  const newFile = useNewFile(project)
  const folderAt = (at: string) => [...files.values()].find(({ path, trashed }) => path === at && !trashed)
  return {
    newFile: (folder: string, name: string) => newFile(join(folder, name)),
    newFolder(folder: string, name: string) {
      const path = join(folder, name)
      send({ type: 'file.create', kind: 'folder', file_id: newId(), project_id: project, path })
      reveal(project, path)
    },
    upload(folder: string, picked: Picked[]) {
      uploadInto(account, project, folderAt(folder), picked)
      if (folder) setOpen(project, [folder], true)
    },
    rename(file: File, name: string) {
      const path = join(parentOf(file.path), name)
      if (path !== file.path) send({ type: 'file.rename', file_id: file.id, path })
      follow(project, file.path, path)
    },
    move(file: File, to: string) {
      const folder = folderAt(to)
      const path = join(to, nameOf(file.path))
      if (folder?.implied) send({ type: 'file.rename', file_id: file.id, path })
      else send({ type: 'file.move', file_id: file.id, folder_id: folder?.id ?? null })
      follow(project, file.path, path)
    },
    trash({ id: file_id, path }: File) {
      send({ type: 'file.delete', file_id })
      const shown = files.get(here()?.file ?? '')
      if (shown && isWithin(shown.path, path)) move({ file: undefined, alone: false })
      toast(t.trashed, { label: common.undo, run: () => send({ type: 'file.restore', file_id }) })
    },
  }
}
