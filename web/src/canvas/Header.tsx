import type { Replica } from '@plait/sync'
import { Download, Ellipsis, History, Pencil, Trash2, Upload, X } from 'lucide-react'
import { type Ref, useState } from 'react'
import type * as Y from 'yjs'
import { canExport, DownloadAs, PublishButton } from '../boards/FileActions'
import { contentUrl, fileIcon, saveAs } from '../files/content'
import { nameOf } from '../files/paths'
import { useUploadVersion } from '../files/useUploads'
import { useCommon } from '../i18n/common'
import { useShownPath } from '../i18n/folders'
import { download } from '../markdown/download'
import { useSend } from '../sync/commands'
import type { File } from '../sync/indexes'
import { TableActions } from '../tables/FileActions'
import { IconButton } from '../ui/Button'
import { NameDialog } from '../ui/Dialog'
import { Menu, MenuItem } from '../ui/Menu'
import { PaneHeader } from '../ui/PaneHeader'
import { Faces } from './Faces'
import { useStrings } from './strings'

function UploadVersion({ file }: { file: File }) {
  const t = useStrings()
  return (
    <MenuItem icon={Upload} onSelect={useUploadVersion(file)}>
      {t.uploadVersion}
    </MenuItem>
  )
}

interface Props {
  projectId: string
  file?: File
  replica?: Replica
  text?: Y.Text
  editable: boolean
  history: { button: Ref<HTMLButtonElement>; open: boolean; toggle(): void }
  onClose(): void
}

export function Header({ projectId, file, replica, text, editable, history, onClose }: Props) {
  const t = useStrings()
  const common = useCommon()
  const send = useSend()
  const [renaming, setRenaming] = useState(false)
  const path = file?.path ?? ''
  const name = nameOf(path)
  const shown = useShownPath()(path)
  const Icon = fileIcon(path, file?.kind)
  // Not text/plain, to which browsers add ".txt" when the name has no extension.
  const downloadText = () => text && download(name, 'application/octet-stream', text.toString())
  return (
    <PaneHeader>
      {file && (
        <button
          type="button"
          disabled={!editable}
          title={editable ? t.rename : undefined}
          onClick={() => setRenaming(true)}
          className="-ml-1.5 flex h-8 min-w-0 items-center rounded-lg px-1.5 enabled:hover:bg-hover"
        >
          <Icon aria-hidden className="mr-2 text-faint max-sm:hidden" />
          <span className="@max-xl:hidden shrink-[10000] truncate text-faint">
            {shown.slice(0, -nameOf(shown).length)}
          </span>
          <span className="truncate font-medium">{nameOf(shown)}</span>
        </button>
      )}
      {(text || file?.kind === 'table') && !editable && (
        <span className="shrink-0 rounded-md bg-sunken px-1.5 py-0.5 text-muted text-xs">{t.readOnly}</span>
      )}
      <span className="flex-1" />
      {replica && <Faces replica={replica} />}
      {file && <PublishButton projectId={projectId} file={file} />}
      {file && <TableActions projectId={projectId} file={file} />}
      {text && file && canExport(file) ? (
        <DownloadAs file={file} onMarkdown={downloadText} />
      ) : (
        text && <IconButton icon={Download} label={t.download} onClick={downloadText} />
      )}
      {file?.blob && (
        <IconButton
          icon={Download}
          label={t.download}
          onClick={() => saveAs(contentUrl(file.id, { download: true }), name)}
        />
      )}
      {file && (
        <IconButton
          ref={history.button}
          icon={History}
          label={t.history}
          aria-pressed={history.open}
          onClick={history.toggle}
          // On a phone the name needs the room.
          className={editable ? 'max-sm:hidden' : undefined}
        />
      )}
      {file && editable && (
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label={t.more} />}>
          <MenuItem icon={History} onSelect={history.toggle}>
            {t.history}
          </MenuItem>
          {file.blob && <UploadVersion file={file} />}
          <MenuItem icon={Pencil} onSelect={() => setRenaming(true)}>
            {common.rename}
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={() => send({ type: 'file.delete', file_id: file.id })}>
            {t.trash}
          </MenuItem>
        </Menu>
      )}
      <IconButton icon={X} label={t.close} onClick={onClose} />
      {file && renaming && (
        <NameDialog
          title={t.rename}
          action={common.rename}
          initial={path}
          onClose={() => setRenaming(false)}
          onSubmit={(next) => next !== path && send({ type: 'file.rename', file_id: file.id, path: next })}
        />
      )}
    </PaneHeader>
  )
}
