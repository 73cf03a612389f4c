import type { ChatEntry, FileEntry, Head, Marks } from '../api.generated'

const RECENT_CHATS = 30
const PINNED_CHATS = 200
const RECENT_FILES = 100

export const draftDoc = (person: string, place: string) => `draft:${person}:${place}`

/** The documents that a device keeps besides the indexes. The native shell's background task asks too, so no React here. */
export function recent(person: string, records: <T>(doc: string, name: string) => ReadonlyMap<string, T>) {
  const projects = [...records(`person:${person}`, 'projects').keys()]
  const marks = records<Marks>(`person:${person}`, 'marks')
  const chats = projects
    .flatMap((id) => [...records<ChatEntry>(`project:${id}`, 'chats')])
    .filter(([, chat]) => !chat.archived && !(chat.parent && chat.state !== 'waiting'))
    .sort(([, a], [, b]) => b.updated - a.updated)
    .map(([id]) => id)
  const files = projects
    .flatMap((id) => [...records<FileEntry>(`project:${id}`, 'files')])
    .filter(([, file]) => (file.kind === 'text' || file.kind === 'table') && !file.trashed)
    .sort(([, a], [, b]) => b.created - a.created)
  const pinned = chats.filter((id) => marks.get(id)?.pinned).slice(0, PINNED_CHATS)

  const docs = projects.map((id) => draftDoc(person, id))
  for (const [id] of files.slice(0, RECENT_FILES)) docs.push(`file:${id}`)
  for (const id of new Set([...pinned, ...chats.slice(0, RECENT_CHATS)])) {
    docs.push(`chat:${id}`, draftDoc(person, id))
    const last = records<Head>(`chat:${id}`, 'head').get('head')?.leaf?.page ?? -1
    // The last page may have only just begun, so the one before it is kept too.
    for (const page of [last, last - 1]) if (page >= 0) docs.push(`page:${id}:${page}`)
  }
  return { projects, docs }
}
