import type { Device, Live } from '@plait/sync'
import { useMemo } from 'react'
import type { ChatEntry, InboxEntry } from '../api.generated'
import { useAccount } from '../sync/account'
import type { Command } from '../sync/commands'
import { useLive } from '../sync/live'
import { Watcher } from '../sync/watcher'

export interface Entry extends InboxEntry {
  title: string
  /** A question or approval that nobody need act on any more. */
  settled: boolean
}

export const isNews = (entry: Entry) => !entry.read && !entry.settled

/** The chat's entry may arrive after the inbox's, and then it names an older card. */
const isSettled = ({ card }: InboxEntry, chat?: ChatEntry) =>
  card > 0 && !!chat && (chat.card > card || (chat.card === card && chat.state !== 'waiting'))

function inboxOf(device: Device<Command>, person: string): Live<Entry[] | undefined> {
  let entries: Entry[] | undefined
  return {
    get: () => entries,
    subscribe(listener) {
      const watcher = new Watcher(device, refresh)
      function refresh() {
        const pending = watcher.read(device.outbox).map(({ command }) => command)
        const named = (type: Command['type']) =>
          new Set(pending.flatMap((one) => (one.type === type && 'entries' in one ? one.entries : [])))
        const [read, removed] = [named('inbox.read'), named('inbox.remove')]
        entries = [...watcher.records<InboxEntry>(`person:${person}`, 'inbox').values()]
          .filter(({ id }) => !removed.has(id))
          .map((entry) => {
            const chat = watcher.records<ChatEntry>(`project:${entry.project}`, 'chats').get(entry.chat)
            const settled = isSettled(entry, chat)
            return { ...entry, read: entry.read || read.has(entry.id), title: chat?.title ?? '', settled }
          })
          .sort((a, b) => b.at - a.at)
        if (!watcher.state(`person:${person}`).ready) entries = undefined
        watcher.sweep()
        listener()
      }
      refresh()
      return () => watcher.sweep()
    },
  }
}

/** Newest first, as they will be once the outbox is sent. Undefined until the device has them. */
export function useInbox() {
  const { device, session } = useAccount()
  return useLive(useMemo(() => inboxOf(device, session.person.id), [device, session.person.id]))
}
