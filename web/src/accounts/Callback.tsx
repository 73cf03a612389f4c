import { useEffect, useEffectEvent, useState } from 'react'
import { navigate } from 'wouter/use-browser-location'
import type { Session } from '../sync/account'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Loading } from '../ui/Spinner'
import { journey } from './journey'
import { Page } from './Page'
import { useStrings } from './strings'
import { useRequest } from './useRequest'

/** Where the OpenID Connect provider sends the browser back to. */
export default function Callback({ onSignedIn }: { onSignedIn(session: Session): void }) {
  const t = useStrings()
  const [{ code, state }] = useState(() => Object.fromEntries(new URLSearchParams(location.search)))
  const { error, run } = useRequest()
  const finish = useEffectEvent(async () => {
    onSignedIn(await api<Session>('POST', '/api/oidc/finish', { code, state }))
    navigate(journey().next, { replace: true })
  })
  useEffect(() => {
    if (code) void run(() => finish())
  }, [code, run])

  if (code && !error) return <Loading />
  const refusals: Record<string, string> = {
    signed_out: t.notLinked,
    not_found: t.invitationVoid,
  }
  return (
    <Page title={t.notSignedIn} text={error ? (refusals[error.problem.code] ?? error.message) : t.declined}>
      <Button size="lg" onClick={() => navigate(journey().from, { replace: true })}>
        {t.back}
      </Button>
    </Page>
  )
}
