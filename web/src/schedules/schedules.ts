import { useMemo } from 'react'
import type { Schedule } from '../api.generated'
import { useOutbox } from '../sync/account'
import { useRecords, useReplica } from '../sync/replica'

/** A project's schedules by id, as they will be once the outbox is sent. Only the server works out new times. */
export function useSchedules(project: string): ReadonlyMap<string, Schedule> {
  const stored = useRecords<Schedule>(useReplica(`project:${project}`).state?.doc, 'schedules')
  const outbox = useOutbox()
  return useMemo(() => {
    const pending = outbox.flatMap(({ command, done }) =>
      !done && 'schedule_id' in command ? [command] : [],
    )
    if (!pending.length) return stored
    const all = new Map(stored)
    for (const command of pending) {
      const old = all.get(command.schedule_id)
      if (!old) continue
      if (command.type === 'schedule.delete') all.delete(old.id)
      if (command.type === 'schedule.pause')
        all.set(old.id, { ...old, paused: command.paused ? 'person' : null })
      if (command.type === 'schedule.configure')
        all.set(old.id, { ...old, title: command.title || old.title, prompt: command.prompt })
    }
    return all
  }, [stored, outbox])
}
