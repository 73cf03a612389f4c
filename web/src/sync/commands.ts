import { useCallback } from 'react'
import type { Command as Identified, Selection } from '../api.generated'
import { type Account, useAccount } from './account'
import { draftDoc } from './recent'

export { draftDoc, type Selection }

type WithoutId<C> = C extends unknown ? Omit<C, 'id'> : never

/** A command gets its id when it is queued. */
export type Command = WithoutId<Identified>

/** The documents that a command is about. The first is its subject. */
function subjects(command: Command): string[] {
  const docs = []
  if ('board_id' in command) docs.push(`board:${command.board_id}`)
  if ('chat_id' in command) docs.push(`chat:${command.chat_id}`)
  if ('file_id' in command) docs.push(`file:${command.file_id}`)
  if ('folder_id' in command) docs.push(`file:${command.folder_id}`)
  if ('project_id' in command) docs.push(`project:${command.project_id}`)
  return docs
}

const selected = (command: Command) =>
  'selection' in command && command.selection ? [command.selection.file_id] : []

function creates(command: Command, person: string): string[] {
  switch (command.type) {
    case 'project.create':
      return [`project:${command.project_id}`, draftDoc(person, command.project_id)]
    case 'chat.create':
    case 'agent.new_chat':
      return [`chat:${command.chat_id}`, draftDoc(person, command.chat_id)]
    case 'file.create':
    case 'file.upload':
    case 'skill.copy':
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
  'proposal.decide',
  'chat.read',
  'inbox.read',
  'inbox.remove',
])

function laneOf(command: Command): string | undefined {
  if (UNORDERED.has(command.type)) return
  if (/^(schedule|skill)\./.test(command.type)) return command.type.split('.')[0]
  // What a path means depends on every earlier change to the tree.
  return command.type.startsWith('file.') ? 'files' : subjects(command)[0]
}

export function uploadsOf(command: Command): string[] {
  if ('upload_id' in command) return [command.upload_id]
  return ('attachments' in command && command.attachments?.map(({ upload_id }) => upload_id)) || []
}

/**
 * Queues a command behind what it depends on. Edits made in `alongside` are stored with it, or not at all.
 * `reads` are the files whose content the server takes for it, so their edits must be saved first.
 */
export function send(
  { device, session }: Account,
  command: Command,
  alongside?: () => void,
  reads = selected(command),
): string {
  const afterDocs = reads.map((id) => `file:${id}`)
  const docs = [...subjects(command), ...afterDocs]
  const person = session.person.id
  const comesFirst = (earlier: Command) =>
    creates(earlier, person).some((doc) => docs.includes(doc)) ||
    // A small version would otherwise overtake the large one that it replaces.
    (earlier.type === 'file.replace' &&
      command.type === 'file.replace' &&
      earlier.file_id === command.file_id)
  const afterCommands = device.outbox
    .get()
    .filter((entry) => !entry.done && comesFirst(entry.command))
    .map((entry) => entry.id)
  return device.send(command, {
    lane: laneOf(command),
    uploads: uploadsOf(command),
    creates: creates(command, person),
    afterCommands,
    afterDocs,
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
