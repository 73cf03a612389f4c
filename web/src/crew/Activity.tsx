import { ArrowLeft, ListTodo, Target } from 'lucide-react'
import { useState } from 'react'
import type { ChatEntry, Goal, Head, Parent } from '../api.generated'
import { move } from '../app/place'
import { useAwaited, useScope } from '../chat/context'
import { Fold } from '../chat/Fold'
import { useSend } from '../sync/commands'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { ChildCards } from './ChildCards'
import { useStrings } from './strings'
import { TaskProgress } from './TaskCard'

type Task = ChatEntry & { id: string }

const GOAL_TURNS = 20

const STRIP = 'rounded-xl border bg-side px-3'

/** What stays in view above the composer: whom this chat works for, its unfinished tasks and its goal. */
export function Activity({ head, tasks }: { head: Head; tasks: Task[] }) {
  return (
    <>
      {head.parent && <WayBack parent={head.parent} />}
      {tasks.length > 0 && <Tasks tasks={tasks} />}
      {head.goal && <GoalBar goal={head.goal} busy={!!head.turn} />}
    </>
  )
}

function WayBack({ parent }: { parent: Parent }) {
  const t = useStrings()
  const back = (
    <Button size="sm" icon={ArrowLeft} onClick={() => move({ chat: parent.chat, message: undefined })}>
      {t.backTo}
    </Button>
  )
  return <Notice actions={back}>{t.partOf[parent.kind]}</Notice>
}

function Tasks({ tasks }: { tasks: Task[] }) {
  const t = useStrings()
  const { project } = useScope()
  const [open, setOpen] = useState(false)
  return (
    <section aria-label={t.running(tasks.length)} className={STRIP}>
      <Fold open={open} onToggle={setOpen} className="w-full">
        <ListTodo aria-hidden />
        <span className="flex-1 truncate font-medium text-ink">{t.running(tasks.length)}</span>
      </Fold>
      <ul className="max-h-[calc(45*var(--vh))] overflow-y-auto overflow-x-hidden">
        {tasks.map(
          (task) =>
            (open || task.state === 'waiting') && (
              <li key={task.id} className="border-t pr-1.5">
                <TaskProgress project={project} id={task.id} entry={task} />
                {task.state === 'waiting' && <ChildCards chat={task.id} title={task.title} />}
              </li>
            ),
        )}
      </ul>
    </section>
  )
}

function GoalBar({ goal, busy }: { goal: Goal; busy: boolean }) {
  const t = useStrings()
  const { chat, canEdit } = useScope()
  const send = useSend()
  const awaited = useAwaited((sent) => sent.type === 'goal.steer' && sent.chat_id === chat)
  const running = goal.status === 'active' && busy
  const button = (action: 'pause' | 'resume' | 'clear') => (
    <Button
      size="sm"
      variant={action === 'clear' ? 'ghost' : 'secondary'}
      disabled={awaited}
      onClick={() => send({ type: 'goal.steer', chat_id: chat, action })}
    >
      {t[action]}
    </Button>
  )
  return (
    <section aria-label={t.goal} className={`${STRIP} flex items-center gap-2 py-1.5 pr-1.5`}>
      <Target aria-hidden className={goal.status === 'done' ? 'text-success' : 'text-accent'} />
      <div className="min-w-0 flex-1">
        <p title={goal.text} className="truncate font-medium">
          {goal.text}
        </p>
        <p role="status" className="text-faint text-xs">
          {goal.status === 'done'
            ? t.goalDone
            : running
              ? t.goalProgress(goal.turns + 1, GOAL_TURNS)
              : t.pauses[goal.why ?? 'person']}
        </p>
      </div>
      {canEdit && goal.status !== 'done' && button(running ? 'pause' : 'resume')}
      {canEdit && button('clear')}
    </section>
  )
}
