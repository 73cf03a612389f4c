import { useState } from 'react'
import { Input } from '../ui/Input'
import { useStrings } from './strings'

/** A list of more things than this needs a filter. */
export const FEW = 10

/** Narrows a list by what is typed in `field`, and words what to say of the rest. */
export function useFilter<T>(items: T[], nameOf: (item: T) => string, label?: string) {
  const t = useStrings()
  const [query, setQuery] = useState('')
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  const found = words.length
    ? items.filter((item) => words.every((word) => nameOf(item).toLowerCase().includes(word)))
    : items
  const field = (
    <>
      <Input
        type="search"
        aria-label={label ?? t.findByName}
        placeholder={label ?? t.findByName}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <p role="status" className="py-6 text-center text-muted empty:hidden">
        {items.length > 0 && !found.length && t.noMatch}
      </p>
    </>
  )
  const more = (count: number) => count > 0 && <p className="text-faint text-xs">{t.more(count)}</p>
  return { found, field, more }
}
