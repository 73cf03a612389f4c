import type { Device } from '@plait/sync'
import type { Head } from '../api.generated'
import { type Command, draftDoc } from '../sync/commands'
import { Watcher } from '../sync/watcher'
import type { Place } from './place'

/** A store that is slow, or another tab that is frozen, must not hold the screen back. */
const PATIENCE_MS = 500

/**
 * Reads from the store what a place shows, so that the app is drawn once, with it, and not again for each document.
 * A chat does not wait for its project's index, which may be large.
 */
export function readFirstPlace(device: Device<Command>, person: string, place: Place | null): Promise<void> {
  return new Promise((resolve) => {
    const watcher = new Watcher(device, look)
    const patience = setTimeout(finish, PATIENCE_MS)
    function look() {
      const docs = ['site', `person:${person}`]
      if (place?.chat) {
        const leaf = watcher.records<Head>(`chat:${place.chat}`, 'head').get('head')?.leaf
        const page = (place.message ?? leaf)?.page
        docs.push(`chat:${place.chat}`, draftDoc(person, place.chat))
        if (page !== undefined) docs.push(`page:${place.chat}:${page}`)
      }
      if (docs.map((doc) => watcher.state(doc).checked).every(Boolean)) finish()
    }
    function finish() {
      clearTimeout(patience)
      // What is released lingers until the screen takes it up. The first sweep only forgets what was read.
      watcher.sweep()
      watcher.sweep()
      resolve()
    }
    look()
  })
}
