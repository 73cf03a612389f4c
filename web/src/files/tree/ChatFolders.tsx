import { Folder, FolderOpen, Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { AttachFolder, Head } from '../../api.generated'
import { openFile } from '../../app/place'
import { useShownPath } from '../../i18n/folders'
import { useOutbox } from '../../sync/account'
import { useSend } from '../../sync/commands'
import { useFiles, useRights, useTree } from '../../sync/indexes'
import { Button, IconButton } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { Select } from '../../ui/Input'
import { fileIcon } from '../content'
import { isWithin } from '../paths'
import { FolderPicker } from './FolderPicker'
import { useStrings } from './strings'

const SHOWN_FILES = 50

type Access = AttachFolder['access']

interface Props {
  project: string
  chat: string
  head?: Head
  onClose(): void
}

function useAttached(chat: string, head?: Head): Map<string, Access> {
  const outbox = useOutbox()
  const attached = new Map<string, Access>(
    head?.folders.map(({ id, writable }) => [id, writable ? 'write' : 'read']),
  )
  for (const { command } of outbox) {
    if (command.type !== 'chat.attach_folder' || command.chat_id !== chat) continue
    if (command.access) attached.set(command.folder_id, command.access)
    else attached.delete(command.folder_id)
  }
  return attached
}

/** A chat's working folder, and the extra folders that are attached to it. */
export function ChatFolders({ project, chat, head, onClose }: Props) {
  const t = useStrings()
  const shown = useShownPath()
  const send = useSend()
  const tree = useTree(project)
  const { edit } = useRights(project)
  const attached = useAttached(chat, head)
  const [picking, setPicking] = useState(false)
  const working = tree.get(head?.folder ?? '')
  const set = (folder_id: string, access: Access) =>
    send({ type: 'chat.attach_folder', chat_id: chat, folder_id, access })

  if (picking) {
    return (
      <FolderPicker
        project={project}
        title={t.attach}
        offers={(folder) => !!folder && !folder.implied && folder !== working && !attached.has(folder.id)}
        onPick={(folder) => folder && set(folder.id, 'read')}
        onClose={() => setPicking(false)}
      />
    )
  }
  return (
    <Dialog title={t.chatFolders} onClose={onClose} focusPanel>
      <Part title={t.working} text={t.workingText}>
        {working && !working.trashed ? (
          <Working project={project} folder={working.path} onOpen={onClose} />
        ) : (
          <p className="rounded-xl border border-dashed px-3 py-2.5 text-faint">{t.notMade}</p>
        )}
      </Part>
      <Part title={t.extra} text={t.extraText}>
        {[...attached].map(([id, access]) => {
          const { path = '…', trashed } = tree.get(id) ?? {}
          return (
            <div key={id} className="flex items-center gap-2">
              <Folder aria-hidden className="text-muted" />
              <span title={path} className="flex-1 truncate">
                {shown(path)} {trashed && <span className="text-faint">({t.inTrash})</span>}
              </span>
              <Select
                aria-label={t.access(path)}
                value={access ?? ''}
                disabled={!edit}
                className="shrink-0"
                onChange={(event) => set(id, event.target.value as Access)}
              >
                <option value="read">{t.read}</option>
                <option value="write">{t.write}</option>
              </Select>
              {edit && <IconButton icon={X} label={t.detach(path)} onClick={() => set(id, null)} />}
            </div>
          )
        })}
        {edit && (
          <Button icon={Plus} className="justify-self-start" onClick={() => setPicking(true)}>
            {t.attach}
          </Button>
        )}
      </Part>
    </Dialog>
  )
}

function Part({ title, text, children }: { title: string; text: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="grid grid-cols-1 gap-2">
      <div>
        <h3 className="font-medium">{title}</h3>
        <p className="text-muted text-xs">{text}</p>
      </div>
      {children}
    </section>
  )
}

function Working({ project, folder, onOpen }: { project: string; folder: string; onOpen(): void }) {
  const t = useStrings()
  const shown = useShownPath()
  const files = useFiles(project).filter(
    ({ path, trashed }) => !trashed && isWithin(path, folder) && !path.includes('/.', folder.length),
  )
  return (
    <div className="max-h-60 overflow-y-auto rounded-xl border p-1">
      <p className="flex h-8 items-center gap-2.5 px-2 font-medium">
        <FolderOpen aria-hidden className="text-muted" />
        <span className="truncate">{shown(folder)}</span>
      </p>
      {files.slice(0, SHOWN_FILES).map(({ id, path }) => {
        const Icon = fileIcon(path)
        return (
          <button
            key={id}
            type="button"
            className="flex h-8 touch:h-10 w-full items-center gap-2.5 rounded-lg pr-2 pl-5.5 hover:bg-hover"
            onClick={() => {
              onOpen()
              openFile(project, id)
            }}
          >
            <Icon aria-hidden className="text-muted" />
            <span className="truncate">{path.slice(folder.length + 1)}</span>
          </button>
        )
      })}
      {files.length > SHOWN_FILES && (
        <p className="py-1.5 pl-5.5 text-faint">{t.more(files.length - SHOWN_FILES)}</p>
      )}
    </div>
  )
}
