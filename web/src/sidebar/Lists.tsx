import { Archive as ArchiveIcon, Folder, type LucideIcon, MessageSquare, Trash2, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { VList } from 'virtua'
import { Link } from 'wouter'
import { ListPage } from '../app/ListPage'
import { href } from '../app/place'
import { FEW, useFilter } from '../app/useFilter'
import { ChatMenu } from '../chat/ChatMenu'
import { fileIcon } from '../files/content'
import { byName, nameOf, parentOf } from '../files/paths'
import { useShownPath } from '../i18n/folders'
import { useFormat } from '../i18n/format'
import { useSend } from '../sync/commands'
import { type File, useChats, useRights, useTree } from '../sync/indexes'
import { useLive } from '../sync/live'
import { useSite } from '../sync/site'
import { Button, IconButton } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { narrow } from '../ui/media'
import { useStrings } from './strings'

interface Props<T> {
  project: string
  title: string
  icon: LucideIcon
  empty: [title: string, text: string]
  note?: string
  items: T[]
  textOf(item: T): string
  onRestore(id: string): void
  children(item: T): ReactNode
}

/** A page of things that were put away and can be brought back. */
function PutAway<T extends { id: string }>({
  project,
  title,
  icon,
  empty,
  note,
  items,
  textOf,
  onRestore,
  children,
}: Props<T>) {
  const t = useStrings()
  const { edit } = useRights(project)
  const small = useLive(narrow)
  const { found, field } = useFilter(items, textOf)
  return (
    <ListPage
      project={project}
      title={title}
      empty={!items.length && <Empty icon={icon} title={empty[0]} text={empty[1]} />}
      scrolls
    >
      {note && <p className="mx-auto w-full max-w-3xl px-4 pt-6 text-muted">{note}</p>}
      {(items.length > FEW || found !== items) && (
        <div className="mx-auto w-full max-w-3xl px-4 pt-4">{field}</div>
      )}
      <VList data={found} className="min-h-0 flex-1 px-4 py-3">
        {(item) => (
          <div key={item.id} data-row className="mx-auto flex h-13 max-w-184 items-center gap-3 border-b">
            {children(item)}
            {small ? (
              <IconButton
                icon={Undo2}
                label={t.restore}
                disabled={!edit}
                onClick={() => onRestore(item.id)}
              />
            ) : (
              <Button size="sm" disabled={!edit} onClick={() => onRestore(item.id)}>
                {t.restore}
              </Button>
            )}
          </div>
        )}
      </VList>
    </ListPage>
  )
}

export function Archive({ project }: { project: string }) {
  const t = useStrings()
  const format = useFormat()
  const send = useSend()
  return (
    <PutAway
      project={project}
      title={t.archive}
      icon={ArchiveIcon}
      empty={[t.archiveEmpty, t.archiveEmptyText]}
      items={useChats(project).filter((chat) => chat.archived)}
      textOf={({ title }) => title}
      onRestore={(chat_id) => send({ type: 'chat.archive', chat_id, archived: false })}
    >
      {(chat) => (
        <>
          <MessageSquare aria-hidden className="text-muted" />
          <Link href={href({ project, chat: chat.id })} className="flex-1 truncate py-3 hover:underline">
            {chat.title || t.newChat}
          </Link>
          <span className="text-faint text-xs max-md:hidden">{format.day(chat.updated)}</span>
          <ChatMenu project={project} chat={chat} size="sm" />
        </>
      )}
    </PutAway>
  )
}

function Trashed({ project, file: { id, path, kind } }: { project: string; file: File }) {
  const shown = useShownPath()(path)
  const name = (
    <>
      {nameOf(shown)} <span className="ml-1 text-faint text-xs">{parentOf(shown)}</span>
    </>
  )
  const Icon = kind === 'folder' ? Folder : fileIcon(path, kind)
  return (
    <>
      <Icon aria-hidden className="text-muted" />
      {kind === 'folder' ? (
        <span className="flex-1 truncate">{name}</span>
      ) : (
        <Link
          href={href({ project, file: id, alone: true })}
          className="flex-1 truncate py-3 hover:underline"
        >
          {name}
        </Link>
      )}
    </>
  )
}

/** What went with a folder comes back with it, so only the folder is listed. */
export function Trash({ project }: { project: string }) {
  const files = [...useTree(project).values()].filter((file) => file.trashed && !file.trashed_with)
  const shown = useShownPath()
  const days = useSite().retention?.trash
  const t = useStrings()
  const send = useSend()
  return (
    <PutAway
      project={project}
      title={t.trash}
      icon={Trash2}
      note={days ? t.trashKept(days) : undefined}
      empty={[t.trashEmpty, t.trashEmptyText]}
      items={files.sort((a, b) => byName(a.path, b.path))}
      textOf={({ path }) => shown(path)}
      onRestore={(file_id) => send({ type: 'file.restore', file_id })}
    >
      {(file) => <Trashed project={project} file={file} />}
    </PutAway>
  )
}
