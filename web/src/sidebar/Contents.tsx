import { Plus } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { VList } from 'virtua'
import { usePlace } from '../app/place'
import { useCommon } from '../i18n/common'
import { type Chat, type File, useChats, useFiles, useRights } from '../sync/indexes'
import { useReplica } from '../sync/replica'
import { IconButton } from '../ui/Button'
import { NameDialog } from '../ui/Dialog'
import { Loading } from '../ui/Spinner'
import { ChatRow, FileRow } from './Rows'
import { useStrings } from './strings'
import { useNewFile } from './useNewFile'

const FIRST_FILES = 6
const DAY = 86_400

type Heading = 'files' | 'chats' | 'pinned' | 'today' | 'yesterday' | 'week' | 'earlier'
type Item = Heading | 'noFiles' | 'noChats' | 'moreFiles' | File | Chat

function chatItems(chats: Chat[]): Item[] {
  const midnight = new Date().setHours(0, 0, 0, 0) / 1000
  const groups: Partial<Record<Heading, Chat[]>> = {
    pinned: [],
    today: [],
    yesterday: [],
    week: [],
    earlier: [],
  }
  for (const chat of chats) {
    const age = (midnight - chat.updated) / DAY
    const period = age <= 0 ? 'today' : age <= 1 ? 'yesterday' : age <= 7 ? 'week' : 'earlier'
    if (!chat.archived) groups[chat.pinned ? 'pinned' : period]?.push(chat)
  }
  const items = Object.entries(groups).flatMap(([name, group]) =>
    group.length ? [name as Heading, ...group] : [],
  )
  return items.length ? items : ['chats', 'noChats']
}

/** A project's files and chats, as one virtual list. */
export function Contents({ project }: { project: string }) {
  const t = useStrings()
  const common = useCommon()
  const place = usePlace()
  const chats = useChats(project)
  const files = useFiles(project)
  const { edit } = useRights(project)
  const newFile = useNewFile(project)
  const ready = useReplica(`project:${project}`).state?.ready
  const [allFiles, setAllFiles] = useState(false)
  const [naming, setNaming] = useState(false)

  const live = useMemo(() => files.filter((file) => !file.trashed), [files])
  const items = useMemo(() => {
    const newest = new Set(live.toSorted((a, b) => b.created - a.created).slice(0, FIRST_FILES))
    const shown: Item[] = live.filter((file) => allFiles || newest.has(file))
    if (live.length > FIRST_FILES) shown.push('moreFiles')
    return ['files', ...(live.length ? shown : ['noFiles']), ...chatItems(chats)] as Item[]
  }, [live, chats, allFiles])

  function draw(item: Item): ReactNode {
    if (typeof item === 'object') {
      if ('path' in item) return <FileRow project={project} file={item} current={item.id === place?.file} />
      return <ChatRow project={project} chat={item} current={item.id === place?.chat} />
    }
    if (item === 'noFiles' || item === 'noChats') return <p className="px-2.5 py-1.5 text-faint">{t[item]}</p>
    if (item === 'moreFiles') {
      return (
        <button
          type="button"
          className="h-8 w-full rounded-lg px-2.5 text-left text-faint hover:bg-hover"
          onClick={() => setAllFiles(!allFiles)}
        >
          {allFiles ? t.fewerFiles : t.moreFiles(live.length - FIRST_FILES)}
        </button>
      )
    }
    return (
      <div className="flex h-10 touch:h-12 items-center justify-between pt-3 pr-0.5 pl-2.5">
        <h2 className="font-medium text-faint text-xs">{t[item]}</h2>
        {item === 'files' && edit && (
          <IconButton size="sm" icon={Plus} label={t.newFile} onClick={() => setNaming(true)} />
        )}
      </div>
    )
  }

  if (!ready && !chats.length) return <Loading />
  return (
    <div className="min-h-0 flex-1">
      <VList data={items} className="px-2 pb-2">
        {(item) => (
          <div key={typeof item === 'string' ? item : item.id} className="pb-px">
            {draw(item)}
          </div>
        )}
      </VList>
      {naming && (
        <NameDialog
          title={t.newFile}
          description={t.newFileText}
          action={common.create}
          onClose={() => setNaming(false)}
          onSubmit={newFile}
        />
      )}
    </div>
  )
}
