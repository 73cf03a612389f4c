import { useLive } from '../sync/live'

/** The place in a message or a file that a hit or a citation has just opened. */
export interface Sought {
  id: string
  /** As the text spells them. A citation has none. */
  words: string[]
  /** These count from 1, and are 0 where unknown. A document's lines are those of the server's reading. */
  line: number
  page: number
}

let current: Sought | undefined
const listeners = new Set<() => void>()

function set(next?: Sought) {
  current = next
  if (!next) CSS.highlights?.delete('match')
  for (const listener of listeners) listener()
}

const live = {
  get: () => current,
  subscribe(listener: () => void) {
    listeners.add(listener)
    return () => void listeners.delete(listener)
  },
}

/** Call it after going to the thing. It holds until the address changes again. */
export function seek(sought: Sought) {
  set(sought)
  for (const event of ['pushState', 'popstate']) addEventListener(event, forget, { once: true })
}

const forget = () => set()

export function useSought(id: string | undefined): Sought | undefined {
  const sought = useLive(live)
  return sought?.id === id ? sought : undefined
}
