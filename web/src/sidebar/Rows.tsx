import { Ellipsis, FileText, Maximize2, MessageCircleQuestion, Pencil, Trash2 } from 'lucide-react'
import { type ComponentProps, type ReactNode, useState } from 'react'
import { Link } from 'wouter'
import { go, here, href, move, openFile, placeOfFile } from '../app/place'
import { ChatMenu } from '../chat/ChatMenu'
import { useCommon } from '../i18n/common'
import { useSend } from '../sync/commands'
import { type Chat, type File, useRights } from '../sync/indexes'
import { IconButton } from '../ui/Button'
import { cx } from '../ui/cx'
import { NameDialog } from '../ui/Dialog'
import { Menu, MenuItem } from '../ui/Menu'
import { Spinner } from '../ui/Spinner'
import { toast } from '../ui/toast'
import { useStrings } from './strings'

interface RowProps {
  to: string
  current: boolean
  menu: ReactNode
  onClick?: ComponentProps<'a'>['onClick']
  children: ReactNode
}

function Row({ to, current, menu, onClick, children }: RowProps) {
  return (
    <div
      className={cx('group flex items-center rounded-lg pr-0.5', current ? 'bg-active' : 'hover:bg-hover')}
    >
      <Link
        href={to}
        onClick={onClick}
        aria-current={current ? 'page' : undefined}
        className="flex h-8 touch:h-10 min-w-0 flex-1 items-center gap-2.5 rounded-lg pr-2 pl-2.5 -outline-offset-2!"
      >
        {children}
      </Link>
      <span className="flex touch:w-auto w-0 overflow-hidden group-focus-within:w-auto group-hover:w-auto has-aria-expanded:w-auto *:-outline-offset-2!">
        {menu}
      </span>
    </div>
  )
}

export function ChatRow({ project, chat, current }: { project: string; chat: Chat; current: boolean }) {
  const t = useStrings()
  const unread = chat.answered > chat.read
  const mark = chat.state !== 'idle' ? chat.state : unread && 'unread'
  const marks = {
    working: <Spinner className="size-3.5 text-faint" />,
    waiting: <MessageCircleQuestion className="text-warning" />,
    unread: <span className="size-2 rounded-full bg-accent" />,
  }
  return (
    <Row
      to={href({ project, chat: chat.id })}
      current={current}
      menu={<ChatMenu project={project} chat={chat} size="sm" />}
    >
      <span className={cx('flex-1 truncate', unread && 'font-medium')}>{chat.title || t.newChat}</span>
      {mark && (
        <span
          role="img"
          aria-label={t[mark]}
          title={t[mark]}
          className="grid size-4 shrink-0 place-items-center"
        >
          {marks[mark]}
        </span>
      )}
    </Row>
  )
}

export function FileRow({ project, file, current }: { project: string; file: File; current: boolean }) {
  const t = useStrings()
  const common = useCommon()
  const send = useSend()
  const { edit } = useRights(project)
  const [renaming, setRenaming] = useState(false)
  const file_id = file.id

  function trash() {
    send({ type: 'file.delete', file_id })
    if (here()?.file === file_id) move({ file: undefined, alone: false })
    toast(t.trashed, { label: common.undo, run: () => send({ type: 'file.restore', file_id }) })
  }

  const menu = (
    <Menu trigger={<IconButton size="sm" icon={Ellipsis} label={t.fileActions} />}>
      <MenuItem icon={Maximize2} onSelect={() => go({ project, file: file_id, alone: true })}>
        {t.openAlone}
      </MenuItem>
      <MenuItem icon={Pencil} disabled={!edit} onSelect={() => setRenaming(true)}>
        {common.rename}
      </MenuItem>
      <MenuItem icon={Trash2} danger disabled={!edit} onSelect={trash}>
        {t.toTrash}
      </MenuItem>
    </Menu>
  )
  return (
    <>
      <Row
        to={href(placeOfFile(project, file_id))}
        current={current}
        menu={menu}
        onClick={(event) => {
          event.preventDefault()
          openFile(project, file_id)
        }}
      >
        <FileText aria-hidden className="text-muted" />
        <span className="truncate">{file.path}</span>
      </Row>
      {renaming && (
        <NameDialog
          title={t.renameFile}
          action={common.rename}
          initial={file.path}
          onClose={() => setRenaming(false)}
          onSubmit={(path) => send({ type: 'file.rename', file_id, path })}
        />
      )}
    </>
  )
}
