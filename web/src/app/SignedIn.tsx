import { Device } from '@plait/sync'
import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from 'react'
import { signingOut } from '../accounts/arriving'
import { native } from '../shell/native'
import { eraseRecordings, unsentRecordings } from '../speech/kept'
import { type Account, AccountContext, type Session } from '../sync/account'
import { api } from '../sync/api'
import type { Command } from '../sync/commands'
import { keepRecent } from '../sync/keep'
import { deviceOptions } from '../sync/server'
import { Confirm } from '../ui/Dialog'
import { deferred } from '../ui/deferred'
import { Loading } from '../ui/Spinner'
import { toast } from '../ui/toast'
import { readFirstPlace } from './firstPlace'
import { here } from './place'
import { useStrings } from './strings'

const Duties = deferred(async () => (await import('../devices/Duties')).Duties)

/** Ties a device to the life of the page, until `signal` aborts. */
function attach(device: Device<Command>, person: string, signal: AbortSignal) {
  const wake = () => document.hidden || device.wake()
  for (const name of ['online', 'offline', 'focus', 'pageshow', 'visibilitychange']) {
    addEventListener(name, wake, { signal })
  }
  const holdPage = (event: Event) => {
    if (['storing', 'at_risk'].includes(device.status.get().work)) event.preventDefault()
  }
  addEventListener('beforeunload', holdPage, { signal })
  // Without this a browser that is short of space may clear the store, unsent work included.
  void navigator.storage?.persist?.()
  signal.addEventListener('abort', keepRecent(device, person))
  signal.addEventListener('abort', () => device.close())
}

export function SignedIn(props: { session: Session; onSignedOut(): void; children: ReactNode }) {
  const { session } = props
  const t = useStrings()
  const [device, setDevice] = useState<Device<Command>>()

  const [leaving, setLeaving] = useState<'asking' | 'confirmed' | 'erasing' | null>(null)
  const person = session.person.id

  useEffect(() => {
    const life = new AbortController()

    void Device.open<Command>(deviceOptions(person)).then(async (opened) => {
      if (life.signal.aborted) return opened.close()
      attach(opened, person, life.signal)
      await readFirstPlace(opened, person, here())
      if (!life.signal.aborted) setDevice(opened)
    })
    return () => life.abort()
  }, [person])

  const signOut = useEffectEvent(async () => {
    signingOut.set(true)
    try {
      await api('DELETE', '/api/session')
    } catch (error) {
      signingOut.set(false)
      setLeaving(null)
      return toast((error as Error).message)
    }
    setLeaving('erasing')
    eraseRecordings(person)
    await device?.erase().catch(() => toast(t.notErased))
    props.onSignedOut()
  })
  useEffect(() => {
    if (leaving === 'confirmed') void signOut()
  }, [leaving])

  const account = useMemo((): Account | undefined => {
    if (!device) return
    const unsent = () =>
      unsentRecordings.get()[session.person.id] ||
      device.status.get().work !== 'saved' ||
      device.returned.get().length + device.uploads.get().length > 0
    return { session, device, signOut: () => setLeaving(unsent() ? 'asking' : 'confirmed') }
  }, [session, device])

  if (!account || leaving === 'erasing') return <Loading />
  return (
    <AccountContext value={account}>
      {props.children}
      {(native || globalThis.Notification?.permission === 'granted') && <Duties />}
      {leaving === 'asking' && (
        <Confirm
          title={t.signOutTitle}
          description={t.signOutText}
          action={t.signOutAnyway}
          onClose={() => setLeaving(null)}
          onConfirm={() => setLeaving('confirmed')}
        />
      )}
    </AccountContext>
  )
}
