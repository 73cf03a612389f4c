import { useEffect } from 'react'
import { useSession } from '../sync/account'
import { useSend } from '../sync/commands'
import { type Chat, newsIn } from '../sync/indexes'
import { useLive } from '../sync/live'
import { pageVisible } from '../ui/pageVisible'

/** Marks a chat's answers and other people's messages as read, once the person can see them. */
export function useReadMark(chat: Chat | undefined, shown: boolean) {
  const send = useSend()
  const me = useSession().person.id
  const news = useLive(pageVisible) && shown && chat ? newsIn(chat, me) : 0
  const chat_id = chat?.id
  const number = chat && news > chat.read ? news : 0
  useEffect(() => {
    if (chat_id && number) send({ type: 'chat.read', chat_id, number })
  }, [chat_id, number, send])
}
