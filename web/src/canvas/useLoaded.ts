import { useEffect, useState } from 'react'
import { api, request } from '../sync/api'

export interface Loaded<T> {
  value?: T
  error?: Error
  retry(): void
}

/** What `load` gives for an address. With a null address, nothing is loaded. */
export function useLoaded<T>(
  address: string | null,
  load: (address: string, signal: AbortSignal) => Promise<T>,
): Loaded<T> {
  const [attempt, setAttempt] = useState(0)
  const [result, setResult] = useState<{ key: string; value?: T; error?: Error }>()
  const key = `${attempt} ${address}`
  useEffect(() => {
    if (address === null) return
    const ended = new AbortController()
    const { signal } = ended
    load(address, signal).then(
      (value) => signal.aborted || setResult({ key, value }),
      (error: Error) => signal.aborted || setResult({ key, error }),
    )
    return () => ended.abort()
  }, [address, key, load])
  const { value, error } = result?.key === key ? result : {}
  return { value, error, retry: () => setAttempt(attempt + 1) }
}

export const loadJson = <T>(address: string) => api<T>('GET', address)

export const loadText = async (address: string, signal: AbortSignal) =>
  (await request('GET', address, undefined, signal)).text()
