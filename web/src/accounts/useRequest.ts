import { useCallback, useState } from 'react'
import type { ApiError } from '../sync/api'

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
