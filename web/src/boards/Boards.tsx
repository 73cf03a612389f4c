import { Globe } from 'lucide-react'
import { ListPage } from '../app/ListPage'
import { Rows } from '../settings/layout'
import { useStrings as useSidebarStrings } from '../sidebar/strings'
import { useRights } from '../sync/indexes'
import { Empty } from '../ui/Empty'
import { BoardRow } from './BoardRow'
import { useStrings } from './strings'
import { useBoards } from './useBoards'

export function Boards({ project }: { project: string }) {
  const t = useStrings()
  const boards = useBoards(project)
  const { edit } = useRights(project)
  return (
    <ListPage
      project={project}
      title={useSidebarStrings().boards}
      intro={t.intro}
      empty={
        !boards.length && <Empty icon={Globe} title={t.none} text={edit ? t.noneText : t.noneForViewers} />
      }
    >
      <Rows>
        {boards.map((board) => (
          <BoardRow key={board.id} project={project} board={board} edit={edit} />
        ))}
      </Rows>
    </ListPage>
  )
}
