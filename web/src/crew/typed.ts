import { newId } from '@plait/sync'
import type { Attachment, SentDraft } from '../api.generated'
import type { Command } from '../sync/commands'

const ACTIONS = ['pause', 'resume', 'clear'] as const

/** The command that a message stands for, if it begins with `/goal` or `/task`. */
export function commandIn(
  chat_id: string,
  typed: string,
  { draft, attachments }: { draft?: SentDraft; attachments?: Attachment[] },
): Command | undefined {
  const [, name, text] = /^\/(goal|task)\s+(\S.*)$/is.exec(typed.trim()) ?? []
  if (!name || !text) return
  if (name.toLowerCase() === 'task')
    return { type: 'task.start', chat_id, task_id: newId(), text, draft, attachments }
  const action = ACTIONS.find((word) => word === text.toLowerCase())
  return action
    ? { type: 'goal.steer', chat_id, action }
    : { type: 'goal.set', chat_id, text, draft, attachments }
}
