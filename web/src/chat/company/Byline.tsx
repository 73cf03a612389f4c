import { Users } from 'lucide-react'
import type { Person } from '../../api.generated'
import { colourOf } from '../../canvas/editor/cursors'
import { useStrings } from './strings'

/** Names a message's author, in the colour of their cursor. */
export function Byline({ author, aside }: { author: Person; aside?: boolean }) {
  const t = useStrings()
  return (
    <p className="mb-1 flex items-center justify-end gap-1.5 pr-1 text-xs">
      {aside && (
        <span title={t.asideHint} className="mr-1 flex shrink-0 items-center gap-1 text-faint">
          <Users aria-hidden className="size-3" />
          {t.aside}
        </span>
      )}
      <span className="size-2 shrink-0 rounded-full" style={{ background: colourOf(author) }} />
      <bdi className="truncate font-medium text-muted">{author.name}</bdi>
      {author.id === 'imported' && (
        <span title={t.importedHint} className="shrink-0 text-faint">
          {t.imported}
        </span>
      )}
    </p>
  )
}
