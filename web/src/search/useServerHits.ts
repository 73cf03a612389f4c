import { useEffect, useState } from 'react'
import type { Hits } from '../api.generated'
import { api } from '../sync/api'
import type { Asked } from './filters'

const PAUSE_MS = 50
const PATIENCE_MS = 3000

function addressOf({ since, ...rest }: Asked) {
  const query = new URLSearchParams(Object.entries(rest).map(([name, value]) => [name, String(value)]))
  if (since) query.set('since', new Date(since * 1000).toISOString())
  return `/api/search?${query}`
}

/** The last answer stays until the next comes, so the list does not blink. It has no `found` if it failed or is slow. */
export function useServerHits(asked: Asked | null) {
  const address = asked && addressOf(asked)
  const [answer, setAnswer] = useState<{ address: string; found?: Hits }>()
  useEffect(() => {
    if (!address) return setAnswer(undefined)
    let wanted = true
    const settle = (found?: Hits) => {
      clearTimeout(patience)
      if (wanted) setAnswer({ address, found })
    }
    const patience = setTimeout(() => settle(), PATIENCE_MS)
    const pause = setTimeout(() => api<Hits>('GET', address).then(settle, () => settle()), PAUSE_MS)
    return () => {
      wanted = false
      clearTimeout(pause)
      clearTimeout(patience)
    }
  }, [address])
  return {
    found: address ? answer?.found : undefined,
    failed: !!address && !!answer && !answer.found,
    waiting: !!address && answer?.address !== address,
  }
}
