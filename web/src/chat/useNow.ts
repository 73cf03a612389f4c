import { useEffect, useReducer } from 'react'
import { useDevice } from '../sync/account'

/** The server's time, fresh every second. */
export function useNow() {
  const [, tick] = useReducer((count: number) => count + 1, 0)
  useEffect(() => {
    const timer = setInterval(tick, 1000)
    return () => clearInterval(timer)
  }, [])
  return useDevice().now()
}
