import type { Session } from '../sync/account'
import { api } from '../sync/api'
import { Credentials } from './Credentials'
import { Page } from './Page'
import { useFetched } from './requests'
import { useStrings } from './strings'

export default function SignIn({ onSignedIn }: { onSignedIn(session: Session): void }) {
  const t = useStrings()
  const setup = useFetched<{ needed: boolean }>('/api/setup')
  if (setup.value?.needed) return <Page title={t.linkNeededTitle} text={t.linkNeeded} />
  return (
    <Page title={t.signInTitle}>
      <Credentials
        action={t.signIn}
        refusals={{ signed_out: t.wrongPassword }}
        submit={(credentials) => api('POST', '/api/session', credentials)}
        onSignedIn={onSignedIn}
      />
    </Page>
  )
}
