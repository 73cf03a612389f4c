import type { ReactNode } from 'react'
import type { ChatEntry } from '../api.generated'
import { useScope } from '../chat/context'
import { useRights } from '../sync/indexes'
import { useEntries, useTurn } from './child'
import { Progress, stateOfTurn } from './Progress'
import { useStrings } from './strings'

interface Props {
  project: string
  id: string
  entry: ChatEntry
  note?: ReactNode
  children?: ReactNode
}

export function TaskProgress({ project, id, entry, ...props }: Props) {
  const { edit } = useRights(project)
  const isOver = entry.state === 'idle'
  const turn = useTurn(isOver ? null : id)
  return (
    <Progress
      {...props}
      project={project}
      chat={id}
      title={entry.title}
      state={
        isOver ? (entry.outcome ?? 'working') : entry.state === 'waiting' ? 'waiting' : stateOfTurn(turn)
      }
      turn={turn}
      cancel={edit && !isOver ? { type: 'turn.stop', chat_id: id, turn_id: turn?.id } : undefined}
    />
  )
}

/** A task, where it was started. What it waits on is shown by the composer, since the chat moves on from here. */
export function TaskCard({ id }: { id: string }) {
  const t = useStrings()
  const { project } = useScope()
  const entry = useEntries(project).get(id)
  return (
    <section aria-label={t.task} className="mt-1.5 rounded-xl border px-3 py-0.5">
      {entry ? (
        <TaskProgress project={project} id={id} entry={entry} note={t.task} />
      ) : (
        <p className="py-2 text-faint">{t.taskGone}</p>
      )}
    </section>
  )
}
