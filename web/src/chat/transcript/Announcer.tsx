import { useEffect, useRef, useState } from 'react'
import { messageText } from '../text'
import { useStrings } from './strings'
import type { Row } from './thread'

/** Tells a screen reader, once, how an answer that it saw being written has ended. */
export function Announcer({ row }: { row?: Row }) {
  const [news, setNews] = useState('')
  const writing = useRef<string>(undefined)
  useEffect(() => {
    if (!row) return
    const { id, status } = row.message
    if (status === 'streaming') {
      writing.current = id
      setNews('')
    } else if (writing.current === id) {
      writing.current = undefined
      const t = useStrings.get()
      const said = messageText(row.doc, row.parts).slice(0, 300)
      setNews(status === 'done' ? `${t.finished} ${said}` : status === 'queued' ? '' : t.ended[status])
    }
  }, [row])
  return (
    <div aria-live="polite" className="sr-only">
      {news}
    </div>
  )
}
