import { useCallback, useEffect, useState } from 'react'
import { type ApiError, api } from '../sync/api'

/** Runs a request for a button or a form, and keeps whether it is under way and how it failed. */
export function useRequest() {
  const [busy, setBusy] = useState(false)
  const [error, setError] = useState<ApiError>()
  const run = useCallback(async (request: () => Promise<unknown>) => {
    setBusy(true)
    setError(undefined)
    await request().catch(setError)
    setBusy(false)
  }, [])
  return { busy, error, run }
}

/** What the server holds at `path`. The last value stays while it is fetched again. */
export function useFetched<T>(path: string) {
  const [value, setValue] = useState<T>()
  const { error, run } = useRequest()
  const reload = useCallback(() => run(() => api<T>('GET', path).then(setValue)), [path, run])
  useEffect(() => void reload(), [reload])
  return { value, error, reload }
}
