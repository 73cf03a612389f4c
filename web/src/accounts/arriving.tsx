/** Who is at this device, and what becomes of the copies of someone who no longer is. */

import { Device } from '@plait/sync'
import { useEffect, useEffectEvent } from 'react'
import type { Visitor } from '../api.generated'
import { native } from '../shell/native'
import { eraseRecordings, unsentRecordings } from '../speech/kept'
import { remembered, type Session, useStatus } from '../sync/account'
import { api } from '../sync/api'
import { deviceOptions } from '../sync/server'
import { preference } from '../ui/preference'

type Person = Session['person']

/** People who were signed out while their store was here. `unsent` is unknown until it has been looked at. */
export const departed = preference<(Person & { keepsCopies: boolean; unsent?: boolean })[]>('departed', [])

const NO_SOCKET = { send() {}, close() {} }

const others = (id?: string) => departed.get().filter((each) => each.id !== id)

/** Set before signing out here. That erases the store, which no tab may open meanwhile. */
export const signingOut = preference('signingOut', false)

let turnedAway = false

/** Whether this page has seen its session end. */
export const wasSignedOut = () => turnedAway

/** For someone who has signed out here, which erases everything of theirs. */
export function dismiss(person: string) {
  departed.set(others(person))
  remembered.set(null)
}

/** Puts `next` in the place of whoever was signed in. */
export function admit(next: Session | null, keepsCopies = false) {
  const last = remembered.get()?.person
  turnedAway = !next && (turnedAway || !!last)
  if (last) departed.set([...others(last.id), { ...last, keepsCopies }])
  departed.set(others(next?.person.id))
  remembered.set(next)
  if (next) signingOut.set(false)
  if (last && signingOut.get()) return
  // The page first lets go of the device that it had open.
  setTimeout(() => {
    for (const person of departed.get()) clear(person.id, person.keepsCopies).catch(() => {})
  })
}

/** Unsent work stays for its author, with the files that it changes. */
async function clear(id: string, keepsCopies: boolean) {
  const device = await Device.open({ ...deviceOptions(id), lock: null, connect: () => NO_SOCKET })
  const holdsWork =
    device.status.get().work !== 'saved' || device.returned.get().length + device.uploads.get().length > 0
  if (remembered.get()?.person.id === id) return device.close()
  const keepsStore = holdsWork || keepsCopies
  await (keepsStore ? device.forget(() => !keepsCopies).finally(() => device.close()) : device.erase())
  const unsent = holdsWork || !!unsentRecordings.get()[id]
  if (!unsent) eraseRecordings(id)
  departed.set(
    keepsStore || unsent
      ? departed.get().map((each) => (each.id === id ? { ...each, unsent } : each))
      : others(id),
  )
}

export async function askServer(): Promise<'open' | 'sign_in' | 'setup'> {
  if (native && !remembered.get()) return 'sign_in'
  const { session, needs_setup, keeps_copies } = await api<Visitor>('GET', '/api/visitor')
  admit(session, keeps_copies)
  return session ? 'open' : needs_setup ? 'setup' : 'sign_in'
}

/** Calls `run` once the server has turned this device away, unless that would lose work that is only in memory. */
export function WhenSignedOut({ run }: { run(): void }) {
  const { link, work } = useStatus()
  const isDue = link === 'signed_out' && (work === 'saved' || work === 'on_device')
  const act = useEffectEvent(run)
  useEffect(() => void (isDue && act()), [isDue])
  return null
}
