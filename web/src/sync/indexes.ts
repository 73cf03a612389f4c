import { useMemo, useRef } from 'react'
import type { ChatEntry, FileEntry, Marks, Membership, Project } from '../api.generated'
import { expectedFiles, type File } from '../files/expected'
import { useCommon } from '../i18n/common'
import { useDevice, useOutbox, useSession } from './account'
import type { Command } from './commands'
import { useRecords, useReplica } from './replica'

// The indexes as this device expects them to be: the replicas, with pending commands drawn over them.

/** The outbox's commands of one family, such as `chat.`. The list keeps its identity while they stay the same. */
function usePending(prefix: string): Command[] {
  const outbox = useOutbox()
  const next = outbox.filter((entry) => entry.command.type.startsWith(prefix))
  const key = next.map((entry) => entry.id).join()
  const held = useRef({ key: '', commands: [] as Command[] })
  if (held.current.key !== key) held.current = { key, commands: next.map((entry) => entry.command) }
  return held.current.commands
}

function patch<T>(records: Map<string, T>, id: string, change: Partial<T>) {
  const record = records.get(id)
  if (record) records.set(id, { ...record, ...change })
}

export function useMemberships(): ReadonlyMap<string, Membership> {
  const session = useSession()
  const { state } = useReplica(`person:${session.person.id}`)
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
  const { state } = useReplica(`project:${projectId}`)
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
  const { state } = useReplica(`project:${projectId}`)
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

/** A project's chats, newest first, those in the archive included. */
export function useChats(projectId: string): Chat[] {
  const person = useSession().person.id
  const stored = useRecords<ChatEntry>(useReplica(`project:${projectId}`).state?.doc, 'chats')
  const marks = useRecords<Marks>(useReplica(`person:${person}`).state?.doc, 'marks')
  const pending = usePending('chat.')
  const sent = usePending('message.send')
  const device = useDevice()
  return useMemo(() => {
    const chats = new Map<string, Chat>()
    for (const [id, entry] of stored)
      chats.set(id, { id, pinned: false, read: 0, ...entry, ...marks.get(id) })
    for (const command of [...pending, ...sent]) {
      if (!('chat_id' in command)) continue
      const id = command.chat_id
      const chat = chats.get(id)
      if (command.type === 'chat.create' && command.project_id === projectId && !chat) {
        const entry = {
          creator: person,
          updated: device.now(),
          title: '',
          answered: 0,
          archived: false,
          written: null,
          card: 0,
          parent: null,
          task: false,
          outcome: null,
        }
        chats.set(id, { ...entry, id, titled: 'first_line', state: 'idle', pinned: false, read: 0 })
      }
      if (!chat) continue
      if (command.type === 'chat.rename') patch(chats, id, { title: command.title })
      if (command.type === 'chat.pin') patch(chats, id, { pinned: command.pinned })
      if (command.type === 'chat.archive') patch(chats, id, { archived: command.archived })
      if (command.type === 'chat.read') patch(chats, id, { read: Math.max(chat.read, command.number) })
      if (command.type === 'chat.delete') chats.delete(id)
      if (command.type === 'message.send') {
        patch(chats, id, {
          updated: device.now(),
          archived: false,
          title: chat.title || firstLine(command.text || (command.attachments?.[0]?.name ?? '')),
        })
      }
    }
    return [...chats.values()].sort((a, b) => b.updated - a.updated)
  }, [stored, marks, pending, sent, projectId, person, device])
}
