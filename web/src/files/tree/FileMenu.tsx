import {
  Download,
  FilePlus,
  FileUp,
  FolderInput,
  FolderPlus,
  Globe,
  Maximize2,
  Pencil,
  Table2,
  Trash2,
  Upload,
  X,
} from 'lucide-react'
import { go } from '../../app/place'
import { useCommon } from '../../i18n/common'
import { useDevice, useLink } from '../../sync/account'
import { useRights } from '../../sync/indexes'
import { MenuItem, MenuSeparator } from '../../ui/Menu'
import { contentUrl, saveAs } from '../content'
import type { File } from '../expected'
import { pickFiles } from '../picking'
import { useUploadVersion } from '../useUploads'
import type { Prompt } from './Prompts'
import { useStrings } from './strings'
import type { TreeActions } from './useTreeActions'

interface Props {
  project: string
  file: File
  /** The command that is uploading this file or its next version. */
  uploading?: string
  actions: TreeActions
  onPrompt(prompt: Prompt): void
}

/** The items of a file's or a folder's menu. */
export function FileMenu({ project, file, uploading, actions, onPrompt }: Props) {
  const t = useStrings()
  const common = useCommon()
  const device = useDevice()
  const online = useLink() === 'online'
  const { edit } = useRights(project)
  const uploadVersion = useUploadVersion(file)
  const { id, path } = file
  const isFolder = file.kind === 'folder'
  const cancel = (
    <MenuItem icon={X} disabled={!uploading} onSelect={() => uploading && device.cancel(uploading)}>
      {t.cancelUpload}
    </MenuItem>
  )
  if (file.awaits) return cancel
  return (
    <>
      {!isFolder && (
        <MenuItem icon={Maximize2} onSelect={() => go({ project, file: id, alone: true })}>
          {t.openAlone}
        </MenuItem>
      )}
      {isFolder && edit && (
        <>
          <MenuItem icon={FilePlus} onSelect={() => onPrompt({ ask: 'newFile', folder: path })}>
            {t.newFile}
          </MenuItem>
          <MenuItem icon={Table2} onSelect={() => onPrompt({ ask: 'newTable', folder: path })}>
            {t.newTable}
          </MenuItem>
          <MenuItem icon={FolderPlus} onSelect={() => onPrompt({ ask: 'newFolder', folder: path })}>
            {t.newFolder}
          </MenuItem>
          <MenuItem icon={Upload} onSelect={() => pickFiles((picked) => actions.upload(path, picked))}>
            {t.upload}
          </MenuItem>
        </>
      )}
      <MenuItem
        icon={Download}
        disabled={!online || file.implied}
        onSelect={() => saveAs(contentUrl(id, { download: true }), '')}
      >
        {isFolder ? t.downloadZip : t.download}
      </MenuItem>
      {edit && !file.implied && (
        <>
          <MenuItem icon={Globe} onSelect={() => onPrompt({ ask: 'publish', file })}>
            {t.publish}
          </MenuItem>
          <MenuSeparator />
          {uploading
            ? cancel
            : !isFolder && (
                <MenuItem icon={FileUp} onSelect={uploadVersion}>
                  {t.uploadVersion}
                </MenuItem>
              )}
          <MenuItem icon={Pencil} onSelect={() => onPrompt({ ask: 'rename', file })}>
            {common.rename}
          </MenuItem>
          <MenuItem icon={FolderInput} onSelect={() => onPrompt({ ask: 'move', file })}>
            {t.moveTo}
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={() => actions.trash(file)}>
            {t.toTrash}
          </MenuItem>
        </>
      )}
    </>
  )
}
