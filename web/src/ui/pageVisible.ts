import type { Live } from '@plait/sync'

export const pageVisible: Live<boolean> = {
  get: () => !document.hidden,
  subscribe(listener) {
    document.addEventListener('visibilitychange', listener)
    return () => document.removeEventListener('visibilitychange', listener)
  },
}
