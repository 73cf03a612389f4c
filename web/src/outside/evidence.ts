import type { Source, ToolPart } from '../api.generated'

/** The call of a subagent, and a task's report, carry all that it read, and are incomplete if any of its research was. */
export type Evidence = Pick<ToolPart, 'name' | 'arguments' | 'status' | 'sources' | 'incomplete'>

const isResearch = ({ name }: Evidence) => name === 'search_web' || name === 'read_page'

/** An answer's sources come from what its calls recorded, never from what the model says of them. */
export function sourcesOf(calls: Evidence[]) {
  const all = new Map<string, Source>()
  for (const source of calls.flatMap((call) => call.sources ?? [])) {
    const key = source.url || source.title
    const old = all.get(key)
    if (!old || (source.read && !old.read))
      all.set(key, { ...source, title: source.title || old?.title || '' })
  }
  // A call that failed leaves no gap if the same one worked another time.
  const whole = calls.filter((call) => call.status === 'done' && !call.incomplete)
  const gaps = calls.filter(
    (call) =>
      isResearch(call) && !whole.some((it) => it.name === call.name && it.arguments === call.arguments),
  )
  const count = (name: string) =>
    new Set(gaps.filter((call) => call.name === name && !call.incomplete).map((call) => call.arguments)).size
  return {
    read: [...all.values()].filter((source) => source.read),
    found: [...all.values()].filter((source) => !source.read),
    failedSearches: count('search_web'),
    unreadPages: count('read_page'),
    delegatedGap: calls.some((call) => !isResearch(call) && call.incomplete),
    failedEngines: [...new Set(gaps.flatMap((call) => (call.incomplete ? call.incomplete.split('; ') : [])))],
  }
}
