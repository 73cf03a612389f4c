import type { Device } from '@plait/sync'
import { createContext, useContext, useSyncExternalStore } from 'react'
import type { Session } from '../api.generated'
import { preference } from '../ui/preference'
import type { Command } from './commands'
import { useLive } from './live'

export type { Session }

/** Who was last signed in here, so that the app starts without asking the server. */
export const remembered = preference<Session | null>('session', null)

export interface Account {
  session: Session
  device: Device<Command>
  /** Asks first if there is unsent work, then erases this device's store. */
  signOut(): void
}

export const AccountContext = createContext<Account | null>(null)

export function useAccount(): Account {
  const account = useContext(AccountContext)
  if (!account) throw new Error('Nobody is signed in')
  return account
}

export const useDevice = () => useAccount().device
export const useSession = () => useAccount().session
export const useStatus = () => useLive(useDevice().status)
export const useOutbox = () => useLive(useDevice().outbox)

/** The status changes several times for each key typed; the link alone seldom does. */
export function useLink() {
  const { status } = useDevice()
  return useSyncExternalStore(status.subscribe, () => status.get().link)
}
