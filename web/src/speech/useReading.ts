import { useSyncExternalStore } from 'react'
import { useCommon } from '../i18n/common'
import { toast } from '../ui/toast'

export const canRead = 'speechSynthesis' in globalThis

let current: { message: string; life: AbortController } | undefined
const listeners = new Set<() => void>()

function subscribe(listener: () => void) {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

function become(next: typeof current) {
  current?.life.abort()
  speechSynthesis.cancel()
  current = next
  for (const listener of listeners) listener()
}

export const stopReading = () => current && become(undefined)

/** One answer is read at a time, until it ends or the person leaves its chat. */
export function startReading(chat: string, message: string, markdown: string) {
  const life = new AbortController()
  const { signal } = life
  become({ message, life })
  // Safari lets a page speak only if it begins within a tap, and the reader's code loads after that.
  speechSynthesis.speak(new SpeechSynthesisUtterance(''))
  addEventListener('pagehide', stopReading, { signal })
  for (const name of ['popstate', 'pushState', 'replaceState']) {
    addEventListener(name, () => location.pathname.includes(chat) || stopReading(), { signal })
  }
  void import('./aloud')
    .then(
      ({ read }) => read(markdown, signal),
      () => toast(useCommon.get().unreachable),
    )
    .finally(() => signal.aborted || stopReading())
}

export const useIsBeingRead = (message: string) =>
  useSyncExternalStore(subscribe, () => current?.message === message)
