import { useLocationProperty } from 'wouter/use-browser-location'
import type { Session } from '../sync/account'
import { api } from '../sync/api'
import { Credentials } from './Credentials'
import { Page } from './Page'
import { useStrings } from './strings'

export default function Setup({ onSignedIn }: { onSignedIn(session: Session): void }) {
  const t = useStrings()
  // The token rides in the fragment, which browsers keep out of requests and so out of logs.
  const token = useLocationProperty(() => location.hash.slice(1))
  if (!token) return <Page title={t.linkNeededTitle} text={t.linkNeeded} />
  return (
    <Page title={t.setupTitle} text={t.setupText}>
      <Credentials
        fresh
        action={t.createAccount}
        refusals={{ forbidden: t.linkWrong, conflict: t.linkUsed }}
        submit={(credentials) => api('POST', '/api/setup', { ...credentials, token })}
        onSignedIn={onSignedIn}
      />
    </Page>
  )
}
