import { useCallback, useMemo, useRef } from 'react'
import type { ChatEntry, FileEntry, Marks, Membership, Project } from '../api.generated'
import { expectedFiles, type File } from '../files/expected'
import { useCommon } from '../i18n/common'
import { useDevice, useOutbox, useSession } from './account'
import type { Command } from './commands'
import { useDocument, useRecord, useRecords } from './replica'

// The indexes as this device expects them to be: the replicas, with pending commands drawn over them.

/** The outbox's commands of some families, such as `chat.`. The list keeps its identity while they stay the same. */
function usePending(...prefixes: string[]): Command[] {
  const next = useOutbox().filter(({ command }) => prefixes.some((prefix) => command.type.startsWith(prefix)))
  const key = next.map((entry) => entry.id).join()
  const held = useRef({ key: '', commands: [] as Command[] })
  if (held.current.key !== key) held.current = { key, commands: next.map((entry) => entry.command) }
  return held.current.commands
}

export function useMemberships(): ReadonlyMap<string, Membership> {
  const session = useSession()
  const state = useDocument(`person:${session.person.id}`)
  const stored = useRecords<Membership>(state?.doc, 'projects')
  const pending = usePending('project.create')
  return useMemo(() => {
    const all = new Map<string, Membership>([[session.project, { role: 'owner', private: true }], ...stored])
    for (const command of pending) {
      if (command.type === 'project.create') all.set(command.project_id, { role: 'owner', private: false })
    }
    return all
  }, [session.project, stored, pending])
}

export function useRights(projectId: string) {
  const membership = useMemberships().get(projectId)
  const role = membership?.role
  return {
    role,
    shared: membership?.private === false,
    edit: !!role && role !== 'viewer',
    admin: role === 'admin' || role === 'owner',
  }
}

export function useProject(projectId: string): Project | undefined {
  const state = useDocument(`project:${projectId}`)
  let project = useRecords<Project>(state?.doc, 'project').get('project')
  const { personal } = useCommon()
  // The server names a private project before it knows the person's language.
  if (useSession().project === projectId && project?.name === 'Personal')
    project = { ...project, name: personal }
  const pending = usePending('project.')
  for (const command of pending) {
    if ('name' in command && 'project_id' in command && command.project_id === projectId) {
      project = { always_allowed: [], agent_off: false, ...project, name: command.name }
    }
  }
  return project
}

export type { File }

/** Many views read the tree, so each state of it is worked out once. */
const trees = new WeakMap<object, { key: string; tree: ReadonlyMap<string, File> }>()
const lists = new WeakMap<object, File[]>()

/** A project's files and folders by id, with those in the trash and those still being uploaded. */
export function useTree(projectId: string): ReadonlyMap<string, File> {
  const state = useDocument(`project:${projectId}`)
  const stored = useRecords<FileEntry>(state?.doc, 'files')
  const queued = useOutbox().filter(({ command }) => command.type.startsWith('file.'))
  // The index can be one command behind. An older one is in it, and its path may mean something else by now.
  const newest = queued.findLast(({ done }) => done)
  const pending = queued.filter((entry) => !entry.done || entry === newest)
  const key = [projectId, ...pending.map(({ id }) => id)].join()
  let known = trees.get(stored)
  if (known?.key !== key) known = { key, tree: expectedFiles(stored, projectId, pending) }
  trees.set(stored, known)
  return known.tree
}

/** The files that can be opened, by path, those in the trash included. */
export function useFiles(projectId: string): File[] {
  const tree = useTree(projectId)
  const list =
    lists.get(tree) ??
    [...tree.values()]
      .filter((file) => file.kind !== 'folder' && !file.awaits)
      .sort((a, b) => (a.path < b.path ? -1 : 1))
  lists.set(tree, list)
  return list
}

export interface Chat extends ChatEntry {
  id: string
  pinned: boolean
  read: number
}

/** The number of the newest thing in a chat that is not this person's own. It is unread while above their mark. */
export const newsIn = ({ answered, written }: ChatEntry, person: string) =>
  Math.max(answered, (written?.author === person ? written.others : written?.number) ?? 0)

export const firstLine = (text: string) =>
  text.trimStart().slice(0, 80).split('\n', 1)[0]?.toWellFormed() ?? ''

const NEW_CHAT = {
  title: '',
  titled: 'first_line',
  state: 'idle',
  answered: 0,
  archived: false,
  written: null,
  card: 0,
  parent: null,
  task: false,
  outcome: null,
  pinned: false,
  read: 0,
} as const

/** Returns what a chat, or the lack of one, becomes by a command that names it. */
function useChatChange(projectId: string) {
  const creator = useSession().person.id
  const device = useDevice()
  return useCallback(
    (chat: Chat | undefined, command: Command): Chat | undefined => {
      if (command.type === 'chat.create' && command.project_id === projectId)
        return chat ?? { ...NEW_CHAT, id: command.chat_id, creator, updated: device.now() }
      if (!chat || command.type === 'chat.delete') return
      if (command.type === 'chat.rename') return { ...chat, title: command.title }
      if (command.type === 'chat.pin') return { ...chat, pinned: command.pinned }
      if (command.type === 'chat.archive') return { ...chat, archived: command.archived }
      if (command.type === 'chat.read') return { ...chat, read: Math.max(chat.read, command.number) }
      if (command.type !== 'message.send') return chat
      const title = chat.title || firstLine(command.text || (command.attachments?.[0]?.name ?? ''))
      return { ...chat, title, updated: device.now(), archived: false }
    },
    [projectId, creator, device],
  )
}

const chatNamedBy = (command: Command) => ('chat_id' in command && command.chat_id) || ''

const marked = (id: string, entry: ChatEntry, marks?: Marks): Chat => ({
  id,
  pinned: false,
  read: 0,
  ...entry,
  ...marks,
})

/** One chat of a project. What it costs does not depend on the others. */
export function useChat(projectId: string, id = ''): Chat | undefined {
  const entry = useRecord<ChatEntry>(useDocument(`project:${projectId}`)?.doc, 'chats', id)
  const marks = useRecord<Marks>(useDocument(`person:${useSession().person.id}`)?.doc, 'marks', id)
  const pending = usePending('chat.', 'message.send')
  const change = useChatChange(projectId)
  return useMemo(
    () => pending.filter((one) => chatNamedBy(one) === id).reduce(change, entry && marked(id, entry, marks)),
    [id, entry, marks, pending, change],
  )
}

/** A chat keeps its identity until its entry or its marks change, so a list draws only that row again. */
const chatsByEntry = new WeakMap<ChatEntry, { marks?: Marks; chat: Chat }>()

function storedChat(id: string, entry: ChatEntry, marks?: Marks): Chat {
  const known = chatsByEntry.get(entry)
  if (known && known.marks === marks) return known.chat
  const chat = marked(id, entry, marks)
  chatsByEntry.set(entry, { marks, chat })
  return chat
}

/** A project's chats, newest first, those in the archive included. */
export function useChats(projectId: string): Chat[] {
  const stored = useRecords<ChatEntry>(useDocument(`project:${projectId}`)?.doc, 'chats')
  const marks = useRecords<Marks>(useDocument(`person:${useSession().person.id}`)?.doc, 'marks')
  const pending = usePending('chat.', 'message.send')
  const change = useChatChange(projectId)
  return useMemo(() => {
    const chatOf = (id: string) => {
      const entry = stored.get(id)
      return entry && storedChat(id, entry, marks.get(id))
    }
    const changed = new Map<string, Chat | undefined>()
    for (const command of pending) {
      const id = chatNamedBy(command)
      changed.set(id, change(changed.has(id) ? changed.get(id) : chatOf(id), command))
    }
    const chats = [...stored.keys()].filter((id) => !changed.has(id)).map(chatOf)
    return [...chats, ...changed.values()].filter((chat) => !!chat).sort((a, b) => b.updated - a.updated)
  }, [stored, marks, pending, change])
}
