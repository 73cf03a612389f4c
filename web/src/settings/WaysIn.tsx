import { depart } from '../accounts/journey'
import { useRequest } from '../accounts/useRequest'
import type { WaysIn as Ways } from '../api.generated'
import { native } from '../shell/native'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { Fetching, Row, Rows, Section } from './layout'
import { Password } from './Password'
import { useStrings } from './strings'
import { useFetched } from './useFetched'

export function WaysIn() {
  const t = useStrings()
  const ways = useFetched<Ways>('/api/ways-in')
  const { busy, error, run } = useRequest()
  if (!ways.value) return <Fetching {...ways} />
  const { password, provider, linked } = ways.value
  const unlink = () => api('DELETE', '/api/oidc/link').then(ways.reload)
  return (
    <>
      <Password first={!password} onSet={ways.reload} />
      {/* Linking leaves for the provider's page, from which the native shell cannot return. */}
      {provider && (linked || !native) && (
        <Section title={t.singleSignOn} text={t.singleSignOnText}>
          {error && <Notice tone="danger">{error.message}</Notice>}
          <Rows>
            <Row title={provider} text={linked ? (password ? t.linked : t.onlyWayIn) : t.notLinked}>
              <Button
                size="sm"
                busy={busy}
                disabled={linked && !password}
                onClick={() => run(linked ? unlink : () => depart({ link: true }))}
              >
                {linked ? t.unlink : t.link}
              </Button>
            </Row>
          </Rows>
        </Section>
      )}
    </>
  )
}
