import { CalendarClock, Plus } from 'lucide-react'
import { useMemo, useState } from 'react'
import type { Schedule } from '../api.generated'
import { ListPage } from '../app/ListPage'
import { Row, Rows } from '../settings/layout'
import { useStrings as useSidebarStrings } from '../sidebar/strings'
import { useOutbox } from '../sync/account'
import { firstLine, useChats, useRights } from '../sync/indexes'
import { Button } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { ScheduleDialog } from './ScheduleDialog'
import { isOver, ScheduleRow } from './ScheduleRow'
import { useSchedules } from './schedules'
import { useStrings } from './strings'

const STEP = 50

const rank = (schedule: Schedule) => (isOver(schedule) ? 2 : schedule.kind === 'webhook' ? 1 : 0)

/** The soonest first. Pausing one leaves it in its place. */
const inOrder = (a: Schedule, b: Schedule) =>
  rank(a) - rank(b) ||
  (a.upcoming[0] ?? 0) - (b.upcoming[0] ?? 0) ||
  (isOver(a) && (b.last?.at ?? 0) - (a.last?.at ?? 0)) ||
  a.title.localeCompare(b.title)

export function SchedulesPage({ project }: { project: string }) {
  const t = useStrings()
  const { edit } = useRights(project)
  const stored = useSchedules(project)
  const schedules = useMemo(() => [...stored.values()].sort(inOrder), [stored])
  const chats = useChats(project)
  const unsent = useOutbox().flatMap(({ command, done }) =>
    command.type === 'schedule.create' &&
    !done &&
    !stored.has(command.schedule_id) &&
    chats.some(({ id }) => id === command.chat_id)
      ? [command]
      : [],
  )
  const [creating, setCreating] = useState(false)
  const [shown, setShown] = useState(STEP)
  return (
    <>
      <ListPage
        project={project}
        title={useSidebarStrings().schedules}
        intro={t.intro}
        action={
          edit && (
            <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
              {t.add}
            </Button>
          )
        }
        empty={
          !stored.size &&
          !unsent.length && <Empty icon={CalendarClock} title={t.none} text={edit && t.noneText} />
        }
      >
        <Rows>
          {unsent.map(({ schedule_id, title, prompt }) => (
            <Row key={schedule_id} title={title || firstLine(prompt)} text={t.unsent} />
          ))}
          {schedules.slice(0, shown).map((schedule) => (
            <li key={schedule.id} className="px-4 py-3">
              <ScheduleRow schedule={schedule} />
            </li>
          ))}
        </Rows>
        {schedules.length > shown && <Button onClick={() => setShown(shown + STEP)}>{t.more}</Button>}
      </ListPage>
      {creating && <ScheduleDialog project={project} onClose={() => setCreating(false)} />}
    </>
  )
}
