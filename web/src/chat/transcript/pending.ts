import type { Pending } from '@plait/sync'
import type { Attachment } from '../../api.generated'
import type { Command } from '../../sync/commands'
import { messageText } from '../text'
import type { Row } from './thread'

/** A message that is still in the outbox. */
export interface Unsent {
  id: string
  text: string
  quote?: string
  attachments?: Attachment[]
  aside?: boolean
  /** The server has it, and its page is on the way. */
  done: boolean
}

/** The transcript as it will be once the outbox is sent. */
export function drawPending(
  stored: Row[],
  outbox: readonly Pending<Command>[],
  chat: string,
  seen: Set<string>,
) {
  let rows = stored
  let unsent: Unsent[] = []
  const edits = new Map<string, string>()
  const asked = stored.findLast((row) => row.message.role === 'user')
  for (const { id, command, done } of outbox) {
    if (!('chat_id' in command) || command.chat_id !== chat || seen.has(id)) continue
    if (command.type === 'message.send') {
      // The same draft, sent from another device too, is done under that device's id.
      if (done && command.draft && asked && messageText(asked.doc, asked.parts) === command.text) continue
      unsent.push({
        id,
        text: command.text,
        quote: command.selection?.text,
        attachments: command.attachments,
        aside: command.aside,
        done,
      })
    }
    if (command.type === 'task.start' || command.type === 'goal.set')
      unsent.push({ id, text: command.text, attachments: command.attachments, done })
    if (command.type === 'message.withdraw')
      rows = rows.filter((row) => row.message.id !== command.message_id)
    if (command.type === 'message.edit' && !command.leaf && !done) edits.set(command.message_id, command.text)
    if (command.type === 'message.edit' && command.leaf) {
      const replaced = rows.findIndex((row) => row.message.id === command.message_id)
      unsent = [{ id, text: command.text, aside: rows[replaced]?.message.aside, done }]
      if (replaced >= 0) rows = rows.slice(0, replaced)
    }
  }
  return { rows, unsent, edits }
}
