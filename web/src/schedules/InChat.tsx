import { Bell } from 'lucide-react'
import { useScope } from '../chat/context'
import { ScheduleRow } from './ScheduleRow'
import { useSchedules } from './schedules'
import { useStrings } from './strings'

/** A schedule that the agent made or stopped, as it is now. */
export function ScheduleCard({ id }: { id: string }) {
  const t = useStrings()
  const schedule = useSchedules(useScope().project).get(id)
  return (
    <section aria-label={schedule?.title ?? t.gone} className="rounded-xl border px-3 py-2.5">
      {schedule ? <ScheduleRow schedule={schedule} /> : <p className="text-faint">{t.gone}</p>}
    </section>
  )
}

export function ReminderMark() {
  return (
    <p className="mb-1 flex items-center gap-1.5 font-medium text-muted text-xs">
      <Bell aria-hidden className="size-3.5 text-accent" />
      {useStrings().kinds.reminder}
    </p>
  )
}
