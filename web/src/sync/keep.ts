import type { Device } from '@plait/sync'
import type { ChatEntry, FileEntry, Head, Marks } from '../api.generated'
import { type Command, draftDoc } from './commands'
import { Watcher } from './watcher'

const RECENT_CHATS = 30
const PINNED_CHATS = 200
const RECENT_FILES = 100

/** Keeps recent and pinned chats and files on the device, for reading offline. Returns a function that stops it. */
export function keepRecent(device: Device<Command>, person: string): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined
  let kept = ''
  let reconciled = ''
  const watcher = new Watcher(device, () => {
    timer ??= setTimeout(choose, 300)
  })

  function choose() {
    timer = undefined
    watcher.state('site')
    const projects = [...watcher.records(`person:${person}`, 'projects').keys()]
    const marks = watcher.records<Marks>(`person:${person}`, 'marks')
    const chats = projects
      .flatMap((id) => [...watcher.records<ChatEntry>(`project:${id}`, 'chats')])
      .filter(([, chat]) => !chat.archived)
      .sort(([, a], [, b]) => b.updated - a.updated)
      .map(([id]) => id)
    const files = projects
      .flatMap((id) => [...watcher.records<FileEntry>(`project:${id}`, 'files')])
      .filter(([, file]) => file.kind === 'text' && !file.trashed)
      .sort(([, a], [, b]) => b.created - a.created)
    const pinned = chats.filter((id) => marks.get(id)?.pinned).slice(0, PINNED_CHATS)

    const docs = projects.map((id) => draftDoc(person, id))
    for (const [id] of files.slice(0, RECENT_FILES)) docs.push(`file:${id}`)
    for (const id of new Set([...pinned, ...chats.slice(0, RECENT_CHATS)])) {
      docs.push(`chat:${id}`, draftDoc(person, id))
      const last = watcher.records<Head>(`chat:${id}`, 'head').get('head')?.leaf?.page ?? -1
      // The last page may have only just begun, so the one before it is kept too.
      for (const page of [last, last - 1]) if (page >= 0) docs.push(`page:${id}:${page}`)
    }
    reconcile(projects)
    watcher.sweep()
    const key = docs.toSorted().join()
    if (key !== kept) device.keep(docs)
    kept = key
  }

  /** The server closes only what is subscribed, so the rest of a project that was left goes by what the indexes list. */
  function reconcile(projects: string[]) {
    const states = [`person:${person}`, ...projects.map((id) => `project:${id}`)].map((doc) =>
      watcher.state(doc),
    )
    const key = states.map(({ synced }) => synced).join() + projects.toSorted().join()
    if (key === reconciled) return
    reconciled = key
    // Someone who is added again may still have the project open, as refused.
    if (states.some(({ problem }) => problem)) device.wake()
    if (!states.every(({ synced }) => synced)) return
    const listed = new Set(projects)
    for (const id of projects) {
      for (const map of ['chats', 'files']) {
        for (const thing of watcher.records(`project:${id}`, map).keys()) listed.add(thing)
      }
    }
    const isGone = (doc: string) => {
      const id = /^(?:project|chat|page|file):([^:]+)/.exec(doc)?.[1]
      return !!id && !listed.has(id)
    }
    device.forget(isGone).catch(() => {
      reconciled = ''
    })
  }

  choose()
  return () => {
    clearTimeout(timer)
    watcher.sweep()
  }
}
