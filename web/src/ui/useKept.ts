import { useState } from 'react'
import { useSession } from '../sync/account'

/** State that outlasts a reload, where the browser lets the tab keep anything. */
export function useKept<T>(name: string, initial: T) {
  const key = `plait.kept.${useSession().person.id}.${name}`
  const [value, setValue] = useState((): T => {
    try {
      return JSON.parse(sessionStorage.getItem(key) ?? '')
    } catch {
      return initial
    }
  })
  function keep(next: T) {
    setValue(next)
    try {
      sessionStorage.setItem(key, JSON.stringify(next))
    } catch {}
  }
  return [value, keep] as const
}
