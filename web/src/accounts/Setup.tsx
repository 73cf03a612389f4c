import { useLocationProperty } from 'wouter/use-browser-location'
import type { Session } from '../sync/account'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Loading } from '../ui/Spinner'
import { Credentials } from './Credentials'
import { Page } from './Page'
import { useFetched } from './requests'
import { useStrings } from './strings'

export default function Setup({ onSignedIn }: { onSignedIn(session: Session): void }) {
  const t = useStrings()
  // The token rides in the fragment, which browsers keep out of requests and so out of logs.
  const token = useLocationProperty(() => location.hash.slice(1))
  const setup = useFetched<{ needed: boolean }>('/api/setup')
  if (!setup.value && !setup.error) return <Loading />
  if (setup.value?.needed === false) {
    return (
      <Page title={t.linkUsedTitle} text={t.linkUsed}>
        <Button variant="primary" size="lg" onClick={() => location.replace('/')}>
          {t.signIn}
        </Button>
      </Page>
    )
  }
  if (!token) return <Page title={t.linkNeededTitle} text={t.linkNeeded} />
  return (
    <Page title={t.setupTitle} text={t.setupText}>
      <Credentials
        fresh
        action={t.createAccount}
        refusals={{ forbidden: t.linkWrong }}
        submit={(credentials) => api('POST', '/api/setup', { ...credentials, token })}
        onSignedIn={onSignedIn}
      />
    </Page>
  )
}
