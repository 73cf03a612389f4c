import { useCallback, useEffect, useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import { api } from '../sync/api'

/** What the server holds at `path`. The last value stays while it is fetched again. */
export function useFetched<T>(path: string) {
  const [value, setValue] = useState<T>()
  const { error, run } = useRequest()
  const reload = useCallback(() => run(() => api<T>('GET', path).then(setValue)), [path, run])
  useEffect(() => void reload(), [reload])
  return { value, error, reload }
}
