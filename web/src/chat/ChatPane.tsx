import { FilePlus, FolderOpen, MessageSquareOff, Paperclip, SquarePen } from 'lucide-react'
import { useContext, useEffect, useMemo, useState } from 'react'
import type { ChatEntry, Head } from '../api.generated'
import { deferredPane } from '../app/deferredPane'
import { go, move, openFile, type Place } from '../app/place'
import { SyncStatus } from '../app/SyncStatus'
import { useFileDrop } from '../files/picking'
import { useStrings as useFileStrings } from '../files/strings'
import { attach } from '../files/useUploads'
import { useNewFile } from '../sidebar/useNewFile'
import { useAccount } from '../sync/account'
import { draftDoc, useSend } from '../sync/commands'
import { useChat, useFiles, useRights, useTree } from '../sync/indexes'
import { useDocument, useRecords } from '../sync/replica'
import { Button, IconButton } from '../ui/Button'
import { cx } from '../ui/cx'
import { deferred } from '../ui/deferred'
import { Empty } from '../ui/Empty'
import { Logo } from '../ui/Logo'
import { Notice } from '../ui/Notice'
import { OpenSidebar, PaneHeader } from '../ui/PaneHeader'
import { useTitle } from '../ui/useTitle'
import { ChatMenu } from './ChatMenu'
import { Controls } from './Controls'
import { Plan } from './cards/Plan'
import { ModelNotice } from './composer/ModelNotice'
import { COLUMN, ScopeContext, TipContext, useScope } from './context'
import { Rendered } from './Rendered'
import { useStrings } from './strings'
import { useReadMark } from './useReadMark'

const Activity = deferred(async () => (await import('../crew/Activity')).Activity)
const ChatFolders = deferred(async () => (await import('../files/tree/ChatFolders')).ChatFolders)
const Here = deferred(async () => (await import('./company/Presence')).Here)
const Typing = deferred(async () => (await import('./company/Presence')).Typing)
const Transcript = deferredPane(
  async () => (await Promise.all([import('./transcript/Transcript'), Rendered.preload()]))[0].Transcript,
)
export const preloadTranscript = Transcript.preload

/** It looks through all the project's chats, so it is apart from the pane, which their changes must not draw again. */
function Ongoing({ head }: { head: Head }) {
  const { project, chat } = useScope()
  const tasks: (ChatEntry & { id: string })[] = []
  useRecords<ChatEntry>(useDocument(`project:${project}`)?.doc, 'chats').forEach((entry, id) => {
    if (entry.task && entry.parent === chat && entry.state !== 'idle') tasks.push({ ...entry, id })
  })
  tasks.sort((a, b) => b.updated - a.updated)
  return (head.parent || head.goal || tasks.length > 0) && <Activity head={head} tasks={tasks} />
}

/** A chat, or the start of a new one. The composer is the same element in both, so it keeps the focus. */
export function ChatPane({ place, visible }: { place: Place; visible: boolean }) {
  const t = useStrings()
  const { project, chat: chatId, message } = place
  const send = useSend()
  const newFile = useNewFile(project)
  const sidebarHidden = !!useContext(OpenSidebar)
  const { role, edit: mayEdit, admin, shared } = useRights(project)
  const chat = useChat(project, chatId)
  // A subagent has one turn.
  const edit = mayEdit && !(chat?.parent && !chat.task && chat.state === 'idle')
  const state = useDocument(chatId ? `chat:${chatId}` : null)
  const head = useRecords<Head>(state?.doc, 'head').get('head')
  const title = chat?.title || t.newChat
  useTitle(chat && title)
  useReadMark(chat, visible && !!head)
  // A chat that has moved takes its readers, and its old links, along.
  const movedTo = !chat && head?.project !== project ? head?.project : undefined
  useEffect(() => {
    if (movedTo) move({ project: movedTo, file: undefined }, true)
  }, [movedTo])

  const account = useAccount()
  const fileStrings = useFileStrings()
  const drop = useFileDrop((picked) =>
    attach(account, draftDoc(account.session.person.id, chatId ?? project), picked),
  )
  const [showsFolders, setShowsFolders] = useState(false)

  const allFiles = useFiles(project)
  const files = useMemo(() => allFiles.filter((file) => !file.trashed), [allFiles])
  const working = useTree(project).get(head?.folder ?? '')
  const folder = working ? `${working.path}/` : ''
  const scope = useMemo(
    () =>
      chatId
        ? {
            project,
            chat: chatId,
            canEdit: edit,
            admin,
            shared,
            files,
            folder,
            openFile: (id: string) => openFile(project, id),
          }
        : null,
    [project, chatId, edit, admin, shared, files, folder],
  )
  const [leaf, busy] = [head?.leaf?.id, !!head?.turn]
  const tip = useMemo(() => ({ leaf, busy }), [leaf, busy])

  if (state?.problem && !state.problem.retry) {
    return (
      <div className="flex h-full flex-col">
        <PaneHeader />
        <Empty icon={MessageSquareOff} title={t.gone} text={t.goneText}>
          <Button onClick={() => go({ project })}>{t.newChat}</Button>
        </Empty>
      </div>
    )
  }
  return (
    <section
      data-chat
      aria-label={t.chat}
      {...(edit && drop.handlers)}
      className="relative flex h-full flex-col"
    >
      {drop.hovering && (
        <p className="pointer-events-none absolute inset-2 z-30 flex animate-appear items-center justify-center gap-2 rounded-2xl border-2 border-accent border-dashed bg-page/90 font-medium text-accent text-base">
          <Paperclip aria-hidden className="size-5" />
          {fileStrings.dropToAttach}
        </p>
      )}
      <PaneHeader>
        <h1 className="min-w-16 flex-1 truncate font-medium">{(chat || !chatId) && title}</h1>
        {shared && chatId && <Here chat={chatId} shown={visible} />}
        {chat && <IconButton icon={FolderOpen} label={t.folders} onClick={() => setShowsFolders(true)} />}
        {edit && !place.file && (
          <IconButton
            icon={FilePlus}
            label={t.newCanvas}
            className="max-md:hidden"
            onClick={() => newFile('')}
          />
        )}
        {sidebarHidden && chatId && (
          <IconButton icon={SquarePen} label={t.newChat} onClick={() => go({ project })} />
        )}
        {chat && !chat.parent && <ChatMenu project={project} chat={chat} />}
      </PaneHeader>
      {chatId && showsFolders && (
        <ChatFolders project={project} chat={chatId} head={head} onClose={() => setShowsFolders(false)} />
      )}
      {chatId ? (
        <ScopeContext value={scope}>
          <TipContext value={tip}>
            <div className="flex min-h-0 flex-1 flex-col">
              <Transcript key={`${chatId} ${message?.id}`} head={head} target={message} />
            </div>
          </TipContext>
        </ScopeContext>
      ) : (
        <div className="flex min-h-0 flex-1 flex-col items-center justify-center gap-4 overflow-hidden px-4 pb-7 md:justify-end">
          <Logo className="short:hidden size-11" />
          <h2 className="text-center font-semibold text-2xl tracking-tight">{t.welcome}</h2>
        </div>
      )}
      <div
        className={cx(
          COLUMN,
          'relative grid shrink-0 grid-cols-1 content-start gap-2 pb-2 short:pb-2! max-md:px-2 md:pb-4',
          !chatId && 'short:min-h-0! md:min-h-[52%]',
        )}
      >
        {shared && chatId && <Typing chat={chatId} />}
        {chat?.archived && (
          <Notice
            actions={
              <Button
                size="sm"
                disabled={!edit}
                onClick={() => send({ type: 'chat.archive', chat_id: chat.id, archived: false })}
              >
                {t.unarchive}
              </Button>
            }
          >
            {t.inArchive}
          </Notice>
        )}
        {head && (
          <ScopeContext value={scope}>
            <Ongoing head={head} />
          </ScopeContext>
        )}
        {!!head?.plan.length && <Plan steps={head.plan} />}
        {edit && <ModelNotice project={project} />}
        {sidebarHidden && <SyncStatus quiet />}
        {edit && <Controls project={project} chatId={chatId} chat={chat} head={head} files={files} />}
        {role === 'viewer' && <Notice>{t.readOnly}</Notice>}
      </div>
    </section>
  )
}
