import { WINDOW } from './calls.ts'
import type { Outbox } from './outbox.ts'
import type { CommandEntry } from './work.ts'

/** Work that depends on nothing in its own step or a later one. */
export interface Step {
  commands: CommandEntry[]
  /** The documents whose edits are sent. */
  edited: string[]
}

/**
 * Lays the outbox out in the order in which a socket would send it, if every answer were yes. A command that carries
 * files is left out, with all that builds on it. `born` are the documents that the steps create.
 */
export function itinerary(outbox: Outbox): { steps: Step[]; born: Set<string> } {
  const steps: Step[] = []
  const at = (index: number) => {
    while (steps.length <= index) steps.push({ commands: [], edited: [] })
    return steps[index] as Step
  }
  /** The first step that may follow a command, a lane or a document. Infinite for what is left out. */
  const after = new Map<string, number>()
  const edit = (doc: string, index: number) => {
    const hasEdits = outbox.edits.has(doc) && index < Infinity
    if (hasEdits) at(index).edited.push(doc)
    after.set(`doc ${doc}`, hasEdits ? index + 1 : index)
  }
  const unborn = outbox.unborn()
  for (const doc of outbox.edits.keys()) if (!unborn.has(doc)) edit(doc, 0)

  const born = new Set<string>()
  let filled = 0
  for (const entry of outbox.commands) {
    const awaited = [
      ...entry.afterCommands.map((id) => `command ${id}`),
      ...entry.afterDocs.map((doc) => `doc ${doc}`),
      `lane ${entry.lane}`,
    ]
    let index = Math.max(filled, ...awaited.map((name) => after.get(name) ?? 0))
    const stepsAside =
      entry.uploads.length > 0 || entry.afterCommands.some((id) => after.get(`command ${id}`) === Infinity)
    if (stepsAside) index = Infinity
    if (index < Infinity) {
      while (at(index).commands.length >= WINDOW) index += 1
      at(index).commands.push(entry)
      while (steps[filled]?.commands.length === WINDOW) filled += 1
      for (const doc of entry.creates) born.add(doc)
    }
    after.set(`command ${entry.id}`, index + 1)
    if (entry.lane !== undefined && !stepsAside) after.set(`lane ${entry.lane}`, index + 1)
    for (const doc of entry.creates) edit(doc, index + 1)
  }
  return { steps, born }
}
