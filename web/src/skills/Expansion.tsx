import { useState } from 'react'
import { Fold } from '../chat/Fold'
import { useStrings } from './strings'

/** What a message that called a skill or a command stood for. */
export function Expansion({ text }: { text: string }) {
  const t = useStrings()
  const [open, setOpen] = useState(false)
  return (
    <div className="ml-auto grid max-w-[85%] grid-cols-1 justify-items-end text-xs">
      <Fold open={open} onToggle={setOpen}>
        {t.expansion}
      </Fold>
      {open && (
        <p dir="auto" className="wrap-anywhere whitespace-pre-wrap rounded-xl border px-3 py-2 text-muted">
          {text}
        </p>
      )}
    </div>
  )
}
