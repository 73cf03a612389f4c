import {
  Archive,
  ArchiveRestore,
  Download,
  Ellipsis,
  FolderInput,
  Link2,
  Pencil,
  Pin,
  PinOff,
  Trash2,
} from 'lucide-react'
import { useState } from 'react'
import { here, linkTo, move } from '../app/place'
import { useCommon } from '../i18n/common'
import { useDevice, useSession } from '../sync/account'
import { draftDoc, useSend } from '../sync/commands'
import { type Chat, useRights } from '../sync/indexes'
import { IconButton } from '../ui/Button'
import { copyText } from '../ui/CopyButton'
import { Confirm, NameDialog } from '../ui/Dialog'
import { deferred } from '../ui/deferred'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { toast } from '../ui/toast'
import { noteDraft } from './composer/begun'
import { useStrings } from './strings'

const MoveDialog = deferred(async () => (await import('../transfer/MoveDialog')).MoveDialog)

export function RenameChat({ chat, onClose }: { chat: Chat; onClose(): void }) {
  const t = useStrings()
  const common = useCommon()
  const send = useSend()
  return (
    <NameDialog
      title={t.renameChat}
      action={common.rename}
      initial={chat.title}
      onClose={onClose}
      onSubmit={(title) => send({ type: 'chat.rename', chat_id: chat.id, title })}
    />
  )
}

export function ChatMenu({ project, chat, size }: { project: string; chat: Chat; size?: 'sm' }) {
  const t = useStrings()
  const common = useCommon()
  const send = useSend()
  const { edit, admin } = useRights(project)
  const device = useDevice()
  const me = useSession().person.id
  const own = me === chat.creator
  const [dialog, setDialog] = useState<'rename' | 'move' | 'delete' | null>(null)
  const { id: chat_id, pinned, archived } = chat

  function toggleArchived() {
    const set = (archived: boolean) => send({ type: 'chat.archive', chat_id, archived })
    set(!archived)
    if (!archived) toast(t.archived, { label: common.undo, run: () => set(false) })
  }

  const download = () =>
    import('../transfer/downloadChat').then(
      ({ downloadChat }) => downloadChat(chat_id, chat.title || t.newChat),
      () => toast(common.unreachable),
    )

  function remove() {
    if (here()?.chat === chat_id) move({ chat: undefined, message: undefined })
    noteDraft(draftDoc(me, chat_id), false)
    for (const { id, place } of device.uploads.get()) if (place === draftDoc(me, chat_id)) device.cancel(id)
    send({ type: 'chat.delete', chat_id })
  }

  return (
    <>
      <Menu
        pressOn="[data-row]"
        align={size ? 'start' : 'end'}
        trigger={<IconButton size={size} icon={Ellipsis} label={t.chatActions} />}
      >
        <MenuItem icon={Pencil} disabled={!edit} onSelect={() => setDialog('rename')}>
          {common.rename}
        </MenuItem>
        <MenuItem
          icon={pinned ? PinOff : Pin}
          onSelect={() => send({ type: 'chat.pin', chat_id, pinned: !pinned })}
        >
          {pinned ? t.unpin : t.pin}
        </MenuItem>
        <MenuItem
          icon={Link2}
          onSelect={() => copyText(linkTo({ project, chat: chat_id })).then(() => toast(common.copied))}
        >
          {t.copyLink}
        </MenuItem>
        <MenuItem icon={Download} onSelect={download}>
          {t.downloadMarkdown}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={FolderInput} disabled={!admin || !!chat.parent} onSelect={() => setDialog('move')}>
          {t.moveToProject}
        </MenuItem>
        <MenuItem icon={archived ? ArchiveRestore : Archive} disabled={!edit} onSelect={toggleArchived}>
          {archived ? t.unarchive : t.archive}
        </MenuItem>
        <MenuItem
          icon={Trash2}
          danger
          disabled={!admin && !(own && edit)}
          onSelect={() => setDialog('delete')}
        >
          {common.delete}
        </MenuItem>
      </Menu>
      {dialog === 'rename' && <RenameChat chat={chat} onClose={() => setDialog(null)} />}
      {dialog === 'move' && <MoveDialog project={project} chat={chat_id} onClose={() => setDialog(null)} />}
      {dialog === 'delete' && (
        <Confirm
          title={t.deleteTitle}
          description={t.deleteText(chat.title || t.newChat)}
          action={common.delete}
          onClose={() => setDialog(null)}
          onConfirm={remove}
        />
      )}
    </>
  )
}
