import type { Session } from '../sync/account'
import { api } from '../sync/api'
import { Credentials } from './Credentials'
import { Page } from './Page'
import { useStrings } from './strings'

export default function SignIn({ onSignedIn }: { onSignedIn(session: Session): void }) {
  const t = useStrings()
  const usedLink = location.pathname === '/setup'
  return (
    <Page title={t.signInTitle} text={usedLink ? t.linkUsed : undefined}>
      <Credentials
        action={t.signIn}
        refusals={{ signed_out: t.wrongPassword }}
        submit={(credentials) => api('POST', '/api/session', credentials)}
        onSignedIn={onSignedIn}
      />
    </Page>
  )
}
