import type { Live } from '@plait/sync'

export interface Preference<T> extends Live<T> {
  set(value: T): void
}

/** A setting of this browser, shared by its tabs. It still holds for this tab when storage is full or denied. */
export function preference<T>(name: string, initial: T): Preference<T> {
  const key = `plait.${name}`
  const listeners = new Set<() => void>()
  const read = (): T => {
    try {
      return JSON.parse(localStorage.getItem(key) ?? '')
    } catch {
      return initial
    }
  }
  let value = read()
  const show = (next: T) => {
    value = next
    for (const listener of listeners) listener()
  }
  addEventListener('storage', (event) => event.key === key && show(read()))
  return {
    get: () => value,
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
    set(next) {
      show(next)
      try {
        localStorage.setItem(key, JSON.stringify(next))
      } catch {}
    },
  }
}
