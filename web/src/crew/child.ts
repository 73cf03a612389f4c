import { useMemo } from 'react'
import type { ChatEntry, Head } from '../api.generated'
import { Thread } from '../chat/transcript/thread'
import { useDevice } from '../sync/account'
import { useLive } from '../sync/live'
import { useDocument, useRecords } from '../sync/replica'

/** The turn of a subagent or a task. With null, nothing is opened. */
export function useTurn(chat: string | null) {
  return useRecords<Head>(useDocument(chat && `chat:${chat}`)?.doc, 'head').get('head')?.turn ?? null
}

export function useEntries(project: string) {
  return useRecords<ChatEntry>(useDocument(`project:${project}`)?.doc, 'chats')
}

/** The newest answer in a chat. It streams to this device while it is held. */
export function useLastAnswer(chat: string) {
  const device = useDevice()
  const { rows } = useLive(useMemo(() => new Thread(device, chat), [device, chat]))
  return rows.findLast((row) => row.message.role === 'assistant')
}
