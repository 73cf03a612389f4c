/** What the rest of the app knows of recordings without loading their store. */

import { preference } from '../ui/preference'

/** Whether a person has recordings on this device whose words are not in a draft yet. */
export const unsentRecordings = preference<Record<string, boolean>>('recordings', {})

export const storeName = (person: string) => `plait-recordings-${person}`

export function eraseRecordings(person: string) {
  const { [person]: had, ...others } = unsentRecordings.get()
  if (had === undefined) return
  indexedDB.deleteDatabase(storeName(person))
  unsentRecordings.set(others)
}
