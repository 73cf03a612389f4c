import { type ReactNode, useMemo } from 'react'
import { VList } from 'virtua'
import { usePlace } from '../app/place'
import { useAgents } from '../crew/agents'
import { useSession } from '../sync/account'
import { type Chat, useChats } from '../sync/indexes'
import { useLive } from '../sync/live'
import { useDocument } from '../sync/replica'
import { preference } from '../ui/preference'
import { Segments } from '../ui/Segments'
import { Loading } from '../ui/Spinner'
import { ChatRow } from './ChatRow'
import { type Heading, inSections, listed } from './sections'
import { useStrings } from './strings'

/** With more of other people's chats than this, a person's own get lost among them. */
const CROWD = 20

const whoseChats = preference<'all' | 'mine'>('whose-chats', 'all')

type Item = Heading | 'chats' | 'noChats' | Chat

export function ChatList({ project }: { project: string }) {
  const t = useStrings()
  const place = usePlace()
  const me = useSession().person.id
  const chats = useChats(project)
  const ready = useDocument(`project:${project}`)?.ready
  const standing = new Set(useAgents(project).map(({ chat }) => chat))
  const whose = useLive(whoseChats)
  const { items, crowded } = useMemo(() => {
    const all = listed(chats)
    const mine = all.filter(
      ({ creator, pinned, written }) => creator === me || pinned || written?.author === me,
    )
    const crowded = all.length - mine.length > CROWD
    const items: Item[] = inSections(crowded && whose === 'mine' ? mine : all, new Date())
    if (!items.length) items.push(...(crowded ? [] : (['chats'] as const)), 'noChats')
    return { items, crowded }
  }, [chats, me, whose])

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
    return (
      <h2 className="h-9 pt-3.5 pl-2.5 font-medium text-faint text-xs first-letter:uppercase">
        {typeof item === 'number' ? t.month(item) : t[item]}
      </h2>
    )
  }

  if (!ready && !chats.length) return <Loading />
  return (
    <div className="flex h-full flex-col">
      {crowded && (
        <div className="flex items-center justify-between border-t pt-2 touch:pt-1 pr-2.5 pl-4.5 text-xs">
          <h2 className="font-medium text-faint">{t.chats}</h2>
          <Segments label={t.whose} options={t.owners} value={whose} onChange={whoseChats.set} />
        </div>
      )}
      <VList key={whose} data={items} className="min-h-0 flex-1 px-2 pb-2">
        {(item) => (
          <div key={typeof item === 'object' ? item.id : item} className="pb-px">
            {draw(item)}
          </div>
        )}
      </VList>
    </div>
  )
}
