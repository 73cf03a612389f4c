import { useCallback } from 'react'
import type { Command as Identified, Selection } from '../api.generated'
import { type Account, useAccount } from './account'

export type { Selection }

type WithoutId<C> = C extends unknown ? Omit<C, 'id'> : never

/** A command gets its id when it is queued. */
export type Command = WithoutId<Identified>

export const draftDoc = (person: string, place: string) => `draft:${person}:${place}`

/** The documents that a command is about. The first is its subject. */
function subjects(command: Command): string[] {
  const docs = []
  if ('chat_id' in command) docs.push(`chat:${command.chat_id}`)
  if ('file_id' in command) docs.push(`file:${command.file_id}`)
  if ('project_id' in command) docs.push(`project:${command.project_id}`)
  if ('selection' in command && command.selection) docs.push(`file:${command.selection.file_id}`)
  return docs
}

function creates(command: Command, person: string): string[] {
  switch (command.type) {
    case 'project.create':
      return [`project:${command.project_id}`, draftDoc(person, command.project_id)]
    case 'chat.create':
      return [`chat:${command.chat_id}`, draftDoc(person, command.chat_id)]
    case 'file.create':
      return [`file:${command.file_id}`]
    default:
      return []
  }
}

/** These name their target, so they need no order and must not queue behind anything. */
const UNORDERED = new Set<Command['type']>([
  'turn.stop',
  'tool.cancel',
  'tool.answer',
  'tool.decide',
  'chat.read',
])

/** Queues a command behind what it depends on. Edits made in `alongside` are stored with it, or not at all. */
export function send({ device, session }: Account, command: Command, alongside?: () => void): string {
  const docs = subjects(command)
  const person = session.person.id
  const afterCommands = device.outbox
    .get()
    .filter((entry) => !entry.done && creates(entry.command, person).some((doc) => docs.includes(doc)))
    .map((entry) => entry.id)
  return device.send(command, {
    lane: UNORDERED.has(command.type) ? undefined : docs[0],
    creates: creates(command, person),
    afterCommands,
    afterDocs: 'selection' in command && command.selection ? [`file:${command.selection.file_id}`] : [],
    replaces: command.type === 'chat.read' ? `read:${command.chat_id}` : undefined,
    with: alongside,
  })
}

export function useSend() {
  const account = useAccount()
  return useCallback(
    (command: Command, alongside?: () => void) => send(account, command, alongside),
    [account],
  )
}
