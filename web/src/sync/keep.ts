import type { Device } from '@plait/sync'
import type { Command } from './commands'
import { recent } from './recent'
import { Watcher } from './watcher'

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
    const { projects, docs } = recent(person, (doc, name) => watcher.records(doc, name))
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
