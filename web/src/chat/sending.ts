import { newId } from '@plait/sync'
import { digest } from 'lib0/hash/sha256'
import { type KeyboardEvent, useMemo } from 'react'
import type { Attachment, Head, SentDraft } from '../api.generated'
import { move } from '../app/place'
import { chooseForNewChat, newChatCrew } from '../crew/agents'
import { commandIn } from '../crew/typed'
import { type Selection, useSend } from '../sync/commands'
import { isComposing } from '../ui/Listbox'
import { touch } from '../ui/media'
import { preference } from '../ui/preference'
import { useStrings } from './strings'

const MAX_KB = 256

export type Setup = Pick<Head, 'model' | 'effort'>

/** The model and effort that the next new chat starts with. */
export const newChatSetup = preference<Setup>('new-chat', { model: null, effort: null })

export function isSendKey(event: KeyboardEvent) {
  if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return false
  return event.ctrlKey || event.metaKey || !touch.get()
}

/** Says so if a text is too long to send. */
export function useSizeProblem(text: string): string | undefined {
  const t = useStrings()
  const kilobytes = useMemo(() => Math.ceil(new TextEncoder().encode(text).length / 1024), [text])
  return kilobytes > MAX_KB ? t.tooLong(kilobytes, MAX_KB) : undefined
}

/** Two devices that send the same draft while offline arrive at the same chat. */
function chatIdOf({ doc, spans }: SentDraft): string {
  const hash = digest(new TextEncoder().encode(JSON.stringify([doc, spans])))
  const hex = Array.from(hash, (byte) => byte.toString(16).padStart(2, '0')).join('')
  return hex.replace(/(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5')
}

/** Sends a message, into a new chat if none is given, and shows and returns the chat where it went. */
export function useSendMessage(project: string) {
  const send = useSend()
  return (
    chat: string | undefined,
    text: string,
    about: { draft?: SentDraft; selection?: Selection; attachments?: Attachment[]; aside?: boolean } = {},
    alongside?: () => void,
  ) => {
    const chat_id = chat ?? (about.draft ? chatIdOf(about.draft) : newId())
    if (!chat) {
      send({ type: 'chat.create', chat_id, project_id: project })
      const setup = newChatSetup.get()
      if (setup.model || setup.effort) send({ type: 'chat.configure', chat_id, ...setup })
      const crew = newChatCrew.get()[project]
      if (crew) {
        send({ type: 'chat.pin_agents', chat_id, agent_ids: crew.agents, mode: crew.mode })
        chooseForNewChat(project, null)
      }
    }
    // Only what a person typed into the composer counts as a command: the agent words quick replies.
    const command = about.draft && !about.aside && commandIn(chat_id, text, about)
    send(command || { type: 'message.send', chat_id, text, ...about }, alongside)
    move({ chat: chat_id, message: undefined, alone: false }, !!chat)
    return chat_id
  }
}
