import { useEffect, useRef } from 'react'
import { useDevice } from '../sync/account'
import { useSend } from '../sync/commands'
import { useLive } from '../sync/live'
import { pageVisible } from '../ui/pageVisible'
import { useInbox } from './entries'

/** Reads the entries whose messages come into view. Work that ends while the person watches leaves no entry. */
export function useSeen(chat: string, drawn: string[]) {
  const device = useDevice()
  const send = useSend()
  const visible = useLive(pageVisible)
  const since = useRef(0)
  useEffect(() => {
    if (visible) since.current = device.now()
  }, [visible, device])

  const due = (useInbox() ?? []).filter(
    (one) => one.chat === chat && !one.read && drawn.includes(one.message.id),
  )
  const key = due.map(({ id }) => id).join()
  // biome-ignore lint/correctness/useExhaustiveDependencies: `key` stands for `due`
  useEffect(() => {
    if (!visible || !key) return
    const observer = new IntersectionObserver((changes) => {
      for (const { id, kind, at, message } of due) {
        if (!changes.some((change) => change.isIntersecting && change.target.id === message.id)) continue
        const watched = (kind === 'finished' || kind === 'failed') && at > since.current
        send({ type: watched ? 'inbox.remove' : 'inbox.read', entries: [id] })
      }
    })
    for (const { message } of due) {
      const article = document.getElementById(message.id)
      if (article) observer.observe(article)
    }
    return () => observer.disconnect()
  }, [key, visible, send])
}
