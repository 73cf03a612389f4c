import { CloudOff, Globe } from 'lucide-react'
import { Rows } from '../settings/layout'
import { useStrings as useSidebarStrings } from '../sidebar/strings'
import { useStatus } from '../sync/account'
import { useRights } from '../sync/indexes'
import { useReplica } from '../sync/replica'
import { Empty } from '../ui/Empty'
import { PaneHeader } from '../ui/PaneHeader'
import { Loading } from '../ui/Spinner'
import { useTitle } from '../ui/useTitle'
import { BoardRow } from './BoardRow'
import { useStrings } from './strings'
import { useBoards } from './useBoards'

export default function Boards({ project }: { project: string }) {
  const title = useSidebarStrings().boards
  useTitle(title)
  return (
    <>
      <PaneHeader>
        <h1 className="font-medium">{title}</h1>
      </PaneHeader>
      <List project={project} />
    </>
  )
}

function List({ project }: { project: string }) {
  const t = useStrings()
  const boards = useBoards(project)
  const { edit } = useRights(project)
  const index = useReplica(`project:${project}`).state
  const offline = useStatus().link === 'offline'
  if (!index?.ready) {
    return index?.checked && offline ? (
      <Empty icon={CloudOff} title={t.offline} text={t.offlineText} />
    ) : (
      <Loading />
    )
  }
  if (!boards.length) return <Empty icon={Globe} title={t.none} text={edit ? t.noneText : t.noneForViewers} />
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto grid max-w-3xl grid-cols-1 gap-4 px-4 py-6">
        <p className="text-muted">{t.intro}</p>
        <Rows>
          {boards.map((board) => (
            <BoardRow key={board.id} project={project} board={board} edit={edit} />
          ))}
        </Rows>
      </div>
    </div>
  )
}
