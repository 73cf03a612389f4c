import type { Hit } from '../api.generated'

export const DAYS = { any: 0, day: 1, week: 7, month: 31, year: 365 }

export interface Filters {
  kind: Hit['kind'] | 'all'
  scope: 'everywhere' | 'project'
  author: 'anyone' | 'me' | 'agent'
  time: keyof typeof DAYS
}

export const NO_FILTERS: Filters = { kind: 'all', scope: 'everywhere', author: 'anyone', time: 'any' }

/** What a search asks, of the server or of this device. */
export interface Asked {
  q: string
  limit: number
  kind?: Hit['kind']
  project?: string
  author?: 'me' | 'agent'
  /** In seconds since 1970. */
  since?: number
}

export function narrowed({ kind, scope, author, time }: Filters, project: string, now: number) {
  return {
    ...(kind !== 'all' && { kind }),
    ...(scope === 'project' && { project }),
    ...(author !== 'anyone' && { author }),
    ...(time !== 'any' && { since: now - DAYS[time] * 86_400 }),
  } satisfies Partial<Asked>
}
