import { useEffect, useState } from 'react'
import { useCommon } from '../i18n/common'
import { ApiError, api } from '../sync/api'
import { serverFetch } from '../sync/server'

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

export async function loadText(address: string, signal: AbortSignal): Promise<string> {
  const response = await serverFetch(address, { signal }).catch(() => undefined)
  if (response?.ok) return response.text()
  const problem = await response?.json().catch(() => undefined)
  throw new ApiError(response?.status ?? 0, problem ?? { message: useCommon.get().unreachable })
}
