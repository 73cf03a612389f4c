import { useEffect } from 'react'
import { useSend } from '../sync/commands'
import type { Chat } from '../sync/indexes'

/** Marks a chat's answers as read, once the person can see them. */
export function useReadMark(chat: Chat | undefined, shown: boolean) {
  const send = useSend()
  const chat_id = chat?.id
  const number = shown && chat && chat.answered > chat.read ? chat.answered : 0
  useEffect(() => {
    if (!chat_id || !number) return
    const mark = () => document.hidden || send({ type: 'chat.read', chat_id, number })
    mark()
    document.addEventListener('visibilitychange', mark)
    return () => document.removeEventListener('visibilitychange', mark)
  }, [chat_id, number, send])
}
