import { ListTodo, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { Link } from 'wouter'
import { ListPage } from '../app/ListPage'
import { href } from '../app/place'
import { useCommon } from '../i18n/common'
import { useFormat } from '../i18n/format'
import { Rows } from '../settings/layout'
import { useStrings as useSidebarStrings } from '../sidebar/strings'
import { useSession } from '../sync/account'
import { useSend } from '../sync/commands'
import { useChats, useRights } from '../sync/indexes'
import { Button, IconButton } from '../ui/Button'
import { Confirm } from '../ui/Dialog'
import { Empty } from '../ui/Empty'
import { useEntries } from './child'
import { useStrings } from './strings'
import { TaskProgress } from './TaskCard'

const STEP = 50
const ORDER = { waiting: 0, working: 1, idle: 2 }

export function TasksPage({ project }: { project: string }) {
  const t = useStrings()
  const sidebar = useSidebarStrings()
  const common = useCommon()
  const format = useFormat()
  const send = useSend()
  const me = useSession().person.id
  const { edit, admin } = useRights(project)
  const entries = useEntries(project)
  const tasks = useChats(project)
    .filter((chat) => chat.task)
    .sort((a, b) => ORDER[a.state] - ORDER[b.state])
  const [shown, setShown] = useState(STEP)
  const [deleting, setDeleting] = useState<string>()
  return (
    <ListPage
      project={project}
      title={sidebar.tasks}
      intro={t.tasksIntro}
      empty={!tasks.length && <Empty icon={ListTodo} title={t.noTasks} text={t.noTasksText} />}
    >
      <Rows>
        {tasks.slice(0, shown).map((task) => {
          const chat = task.parent ?? undefined
          const note = (
            <>
              {format.moment(task.updated)} ·{' '}
              <Link href={href({ project, chat })} className="hover:underline">
                {t.from(entries.get(chat ?? '')?.title || sidebar.newChat)}
              </Link>
            </>
          )
          return (
            <li key={task.id} className="px-4 py-1.5">
              <TaskProgress project={project} id={task.id} entry={task} note={note}>
                {task.state === 'idle' && (admin || (edit && task.creator === me)) && (
                  <IconButton
                    size="sm"
                    icon={Trash2}
                    label={t.deleteTask(task.title)}
                    className="-mr-1.5"
                    onClick={() => setDeleting(task.id)}
                  />
                )}
              </TaskProgress>
            </li>
          )
        })}
      </Rows>
      {tasks.length > shown && <Button onClick={() => setShown(shown + STEP)}>{t.more}</Button>}
      {deleting && (
        <Confirm
          title={t.deleteTitle}
          description={t.deleteText}
          action={common.delete}
          onClose={() => setDeleting(undefined)}
          onConfirm={() => send({ type: 'chat.delete', chat_id: deleting })}
        />
      )}
    </ListPage>
  )
}
