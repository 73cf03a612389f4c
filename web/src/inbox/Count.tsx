import { isNews, useInbox } from './entries'
import { useStrings } from './strings'

export function Count() {
  const t = useStrings()
  const count = useInbox()?.filter(isNews).length
  if (!count) return null
  // It comes in late, so that an entry that is read on arrival never shows.
  return (
    <span
      role="img"
      aria-label={t.count(count)}
      className="ml-auto grid h-5 min-w-5 animate-late place-items-center rounded-full bg-accent px-1.5 font-semibold text-on-accent text-xs tabular-nums"
    >
      {count > 99 ? '99+' : count}
    </span>
  )
}
