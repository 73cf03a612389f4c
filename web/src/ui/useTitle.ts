import { useEffect } from 'react'

/** Names the browser's tab while the caller is shown. */
export function useTitle(title: string | undefined) {
  useEffect(() => {
    if (!title) return
    document.title = `${title} · Plait`
    return () => {
      document.title = 'Plait'
    }
  }, [title])
}
