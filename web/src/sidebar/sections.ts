import type { Chat } from '../sync/indexes'

const DAY = 86_400

/** A number stands for the month that begins at that time. */
export type Heading = 'pinned' | 'today' | 'yesterday' | 'week' | number

/** Puts headings among chats that are in order, newest first. The pinned ones come before the rest. */
export function inSections(chats: Chat[], now: Date): (Heading | Chat)[] {
  const midnight = new Date(now).setHours(0, 0, 0, 0) / 1000
  function periodOf(time: number): [heading: Heading, start: number] {
    if (time >= midnight) return ['today', midnight]
    if (time >= midnight - DAY) return ['yesterday', midnight - DAY]
    if (time >= midnight - 7 * DAY) return ['week', midnight - 7 * DAY]
    const date = new Date(time * 1000)
    const month = new Date(date.getFullYear(), date.getMonth()).getTime() / 1000
    return [month, month]
  }
  const pinned = chats.filter((chat) => chat.pinned)
  const items: (Heading | Chat)[] = pinned.length ? ['pinned', ...pinned] : []
  let since = Number.POSITIVE_INFINITY
  for (const chat of chats) {
    if (chat.pinned) continue
    if (chat.updated < since) {
      const [heading, start] = periodOf(chat.updated)
      items.push(heading)
      since = start
    }
    items.push(chat)
  }
  return items
}

/** Subagents and tasks are not listed, so a chat is marked for a task of its own that waits on a person. */
export function listed(chats: Chat[]): Chat[] {
  const asking = new Set(chats.filter(({ state }) => state === 'waiting').map(({ parent }) => parent))
  return chats
    .filter(({ parent, archived }) => !parent && !archived)
    .map((chat) => (asking.has(chat.id) ? { ...chat, state: 'waiting' } : chat))
}
