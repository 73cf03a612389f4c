import type { Session } from '../sync/account'
import { api } from '../sync/api'
import { Credentials } from './Credentials'
import { LeftBehind } from './LeftBehind'
import { Page } from './Page'
import { SingleSignOn } from './SingleSignOn'
import { useStrings } from './strings'

interface Props {
  onSignedIn(session: Session): void
}

export default function SignIn({ onSignedIn }: Props) {
  const t = useStrings()
  const usedLink = location.pathname === '/setup'
  return (
    <Page title={t.signInTitle} text={usedLink ? t.linkUsed : undefined}>
      <LeftBehind />
      <SignInForm onSignedIn={onSignedIn} />
    </Page>
  )
}

export function SignInForm({ onSignedIn }: Props) {
  const t = useStrings()
  return (
    <Credentials
      action={t.signIn}
      refusals={{ signed_out: t.wrongPassword, too_fast: t.tooManyAttempts }}
      submit={(credentials) => api('POST', '/api/session', credentials)}
      onSignedIn={onSignedIn}
    >
      <SingleSignOn />
    </Credentials>
  )
}
