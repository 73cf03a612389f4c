import { useCallback } from 'react'
import type { Effort, Reply, Role, Span } from '../api.generated'
import { type Account, useAccount } from './account'

export interface Selection {
  file_id: string
  text: string
  spans: Span[]
}

type OnMessage = { chat_id: string; message_id: string }

export type Command =
  | { type: 'project.create' | 'project.rename'; project_id: string; name: string }
  | { type: 'project.ask_again'; project_id: string; tool: string }
  | { type: 'member.set'; project_id: string; user: string; role: Role | null }
  | { type: 'chat.create'; chat_id: string; project_id: string }
  | { type: 'chat.rename'; chat_id: string; title: string }
  | { type: 'chat.pin'; chat_id: string; pinned: boolean }
  | { type: 'chat.archive'; chat_id: string; archived: boolean }
  | { type: 'chat.delete'; chat_id: string }
  | { type: 'chat.read'; chat_id: string; number: number }
  | { type: 'chat.configure'; chat_id: string; model: string | null; effort: Effort | null }
  | {
      type: 'message.send'
      chat_id: string
      text: string
      draft?: { doc: string; spans: Span[] }
      selection?: Selection
    }
  | ({ type: 'message.edit'; text: string; leaf: string | null } & OnMessage)
  | ({ type: 'message.withdraw' | 'chat.switch' | 'turn.continue' } & OnMessage)
  | ({ type: 'answer.regenerate'; leaf: string } & OnMessage)
  | { type: 'turn.stop'; chat_id: string; turn_id?: string }
  | ({ type: 'tool.cancel'; part: number } & OnMessage)
  | ({ type: 'tool.answer'; part: number; replies: Reply[] } & OnMessage)
  | ({ type: 'tool.decide'; parts: number[]; decision: 'allow' | 'deny' | 'always' } & OnMessage)
  | { type: 'file.create'; file_id: string; project_id: string; path: string }
  | { type: 'file.rename'; file_id: string; path: string }
  | { type: 'file.delete' | 'file.restore'; file_id: string }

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
