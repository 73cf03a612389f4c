import type { Live } from '@plait/sync'
import { useSyncExternalStore } from 'react'

const NEVER = () => () => {}
const NOTHING = () => undefined

export function useLive<T>(live: Live<T>): T
export function useLive<T>(live: Live<T> | null | undefined): T | undefined
export function useLive<T>(live: Live<T> | null | undefined) {
  return useSyncExternalStore<T | undefined>(live?.subscribe ?? NEVER, live?.get ?? NOTHING)
}
