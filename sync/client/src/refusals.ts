import type { Problem } from './frames.generated.ts'
import { mapsOf } from './maps.ts'
import type { Outbox } from './outbox.ts'
import { textOf } from './updates.ts'
import type { Change, CommandEntry, Returned, Work } from './work.ts'

/** Work outlasts a session: it goes out when its author has signed in again. */
export function isPassing(problem: Problem): boolean {
  return problem.retry || problem.code === 'signed_out'
}

export function tooLarge(what: string): Problem {
  return { code: 'too_large', message: `This ${what} is over 8 MB. Send it in smaller pieces.`, retry: false }
}

/** Whether `command` waits for an edit of `doc` that is not saved yet. */
export function awaitsEdits(outbox: Outbox, command: CommandEntry, doc: string): boolean {
  const first = outbox.editsOf(doc)[0]
  return command.afterDocs.includes(doc) && first !== undefined && first.order < command.order
}

/** Whether `command` makes sense only once `other` is done. */
export function buildsOn(command: CommandEntry, other: CommandEntry): boolean {
  return (
    command.afterCommands.includes(other.id) || other.creates.some((doc) => command.afterDocs.includes(doc))
  )
}

/** The change that returns a command, or a document's edits, together with all that depends on it. */
export function refusal(
  outbox: Outbox,
  refused: CommandEntry | string,
  cause: { problem: Problem; at: number },
  logOf: (doc: string) => Uint8Array[],
): Change {
  const change = { add: [] as Work[], remove: [] as string[], restart: [] as string[] }
  // The key follows from the work's, so tabs that each hear the refusal return it once between them.
  const giveBack = ({ key, order }: Work, returned: Returned<object>, uploads?: string[]) =>
    change.add.push({ kind: 'returned', key: `returned:${key}`, order, returned, uploads })

  const queue = new Set([refused])
  for (const next of queue) {
    if (typeof next === 'string') {
      const edits = outbox.editsOf(next)
      const last = edits.at(-1)
      if (!last) continue
      const [log, updates] = [logOf(next), edits.map((edit) => edit.update)]
      const copy = mapsOf(log, updates) ?? { text: textOf([...log, ...updates]) }
      giveBack(last, { id: last.key, doc: next, ...copy, ...cause })
      for (const edit of edits) change.remove.push(edit.key)
      change.restart.push(next)
      for (const command of outbox.commands) if (awaitsEdits(outbox, command, next)) queue.add(command)
    } else {
      giveBack(next, { id: next.id, command: next.command, ...cause }, next.uploads)
      change.remove.push(next.key)
      for (const doc of next.creates) queue.add(doc)
      for (const command of outbox.commands) if (buildsOn(command, next)) queue.add(command)
    }
  }
  return change
}
