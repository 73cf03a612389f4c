import type { ChatEntry, FileEntry, Head, Marks } from '../api.generated'

const RECENT_CHATS = 30
const PINNED_CHATS = 200
const RECENT_FILES = 100

export const draftDoc = (person: string, place: string) => `draft:${person}:${place}`

/** The ids with the greatest times among those that are offered. Sorting a whole index on each change costs too much. */
class Newest {
  private readonly kept: { id: string; at: number }[] = []
  private readonly most: number

  constructor(most: number) {
    this.most = most
  }

  offer(id: string, at: number) {
    if (at <= (this.kept[this.most - 1]?.at ?? -Infinity)) return
    this.kept.splice(this.kept.findLastIndex((other) => other.at >= at) + 1, 0, { id, at })
    this.kept.splice(this.most)
  }

  get ids() {
    return this.kept.map(({ id }) => id)
  }
}

/** The documents that a device keeps besides the indexes. The native shell's background task asks too, so no React here. */
export function recent(person: string, records: <T>(doc: string, name: string) => ReadonlyMap<string, T>) {
  const projects = [...records(`person:${person}`, 'projects').keys()]
  const marks = records<Marks>(`person:${person}`, 'marks')
  const pinned = new Newest(PINNED_CHATS)
  const own = new Newest(RECENT_CHATS)
  const others = new Newest(RECENT_CHATS)
  const files = new Newest(RECENT_FILES)
  for (const project of projects) {
    records<ChatEntry>(`project:${project}`, 'chats').forEach((chat, id) => {
      if (chat.archived || (chat.parent && chat.state !== 'waiting')) return
      const mark = marks.get(id)
      if (mark?.pinned) pinned.offer(id, chat.updated)
      // A busy team must neither push out the person's own chats, nor stream all its answers to every device.
      if (mark || chat.creator === person) own.offer(id, chat.updated)
      else if (chat.state !== 'working') others.offer(id, chat.updated)
    })
    records<FileEntry>(`project:${project}`, 'files').forEach(({ kind, trashed, created }, id) => {
      if ((kind === 'text' || kind === 'table') && !trashed) files.offer(id, created)
    })
  }

  const docs = [...projects.map((id) => draftDoc(person, id)), ...files.ids.map((id) => `file:${id}`)]
  for (const id of new Set([...pinned.ids, ...own.ids, ...others.ids])) {
    docs.push(`chat:${id}`, draftDoc(person, id))
    const last = records<Head>(`chat:${id}`, 'head').get('head')?.leaf?.page ?? -1
    // The last page may have only just begun, so the one before it is kept too.
    for (const page of [last, last - 1]) if (page >= 0) docs.push(`page:${id}:${page}`)
  }
  return { projects, docs }
}
