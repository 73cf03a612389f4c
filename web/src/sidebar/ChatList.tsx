import { type ReactNode, useMemo } from 'react'
import { VList } from 'virtua'
import { usePlace } from '../app/place'
import { useAgents } from '../crew/agents'
import { type Chat, useChats } from '../sync/indexes'
import { useReplica } from '../sync/replica'
import { Loading } from '../ui/Spinner'
import { ChatRow } from './ChatRow'
import { useStrings } from './strings'

const DAY = 86_400

type Heading = 'chats' | 'pinned' | 'today' | 'yesterday' | 'week' | 'earlier'
type Item = Heading | 'noChats' | Chat

function chatItems(chats: Chat[]): Item[] {
  const midnight = new Date().setHours(0, 0, 0, 0) / 1000
  const groups: Partial<Record<Heading, Chat[]>> = {
    pinned: [],
    today: [],
    yesterday: [],
    week: [],
    earlier: [],
  }
  // Subagents and tasks are not listed, so a chat is marked for a task of its own that waits on a person.
  const asking = new Set(chats.flatMap(({ parent, state }) => (state === 'waiting' && parent) || []))
  for (const listed of chats) {
    if (listed.parent) continue
    const chat: Chat = asking.has(listed.id) ? { ...listed, state: 'waiting' } : listed
    const age = (midnight - chat.updated) / DAY
    const period = age <= 0 ? 'today' : age <= 1 ? 'yesterday' : age <= 7 ? 'week' : 'earlier'
    if (!chat.archived) groups[chat.pinned ? 'pinned' : period]?.push(chat)
  }
  const items = Object.entries(groups).flatMap(([name, group]) =>
    group.length ? [name as Heading, ...group] : [],
  )
  return items.length ? items : ['chats', 'noChats']
}

export function ChatList({ project }: { project: string }) {
  const t = useStrings()
  const place = usePlace()
  const chats = useChats(project)
  const ready = useReplica(`project:${project}`).state?.ready
  const standing = new Set(useAgents(project).map(({ chat }) => chat))
  const items = useMemo(() => chatItems(chats), [chats])

  function draw(item: Item): ReactNode {
    if (typeof item === 'object')
      return (
        <ChatRow
          project={project}
          chat={item}
          current={item.id === place?.chat}
          standing={standing.has(item.id)}
        />
      )
    if (item === 'noChats') return <p className="px-2.5 py-1.5 text-faint">{t.noChats}</p>
    return <h2 className="flex h-9 items-center pt-2.5 pl-2.5 font-medium text-faint text-xs">{t[item]}</h2>
  }

  if (!ready && !chats.length) return <Loading />
  return (
    <VList data={items} className="px-2 pb-2">
      {(item) => (
        <div key={typeof item === 'string' ? item : item.id} className="pb-px">
          {draw(item)}
        </div>
      )}
    </VList>
  )
}
