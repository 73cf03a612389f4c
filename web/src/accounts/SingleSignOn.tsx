import type { SingleSignOn as Offered } from '../api.generated'
import { useFetched } from '../settings/useFetched'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { depart } from './journey'
import { useStrings } from './strings'
import { useRequest } from './useRequest'

/** The button for the site's OpenID Connect provider, if it has one. */
export function SingleSignOn({ invitation, next }: { invitation?: string; next?: string }) {
  const t = useStrings()
  const label = useFetched<Offered>('/api/oidc').value?.label
  const { busy, error, run } = useRequest()
  if (!label) return null
  return (
    <>
      <p className="flex items-center gap-3 text-faint text-xs before:h-px before:flex-1 before:bg-line after:h-px after:flex-1 after:bg-line">
        {t.or}
      </p>
      <Button
        size="lg"
        busy={busy}
        className="min-w-0"
        onClick={() => run(() => depart({ invitation }, next))}
      >
        <span className="truncate">{t.continueWith(label)}</span>
      </Button>
      {error && <Notice tone="danger">{error.message}</Notice>}
    </>
  )
}
