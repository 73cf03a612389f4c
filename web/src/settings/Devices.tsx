import { useRequest } from '../accounts/useRequest'
import type { SignedInDevice } from '../api.generated'
import { PairButton } from '../devices/PairButton'
import { useFormat } from '../i18n/format'
import { useAccount } from '../sync/account'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { describeBrowser } from './browserName'
import { Fetching, Row, Rows, Section } from './layout'
import { useStrings } from './strings'
import { Tokens } from './Tokens'
import { useFetched } from './useFetched'

export function DevicesAndTokens() {
  return (
    <>
      <Devices />
      <Tokens />
    </>
  )
}

function Devices() {
  const t = useStrings()
  const format = useFormat()
  const { signOut } = useAccount()
  const devices = useFetched<SignedInDevice[]>('/api/devices')
  const { error, run } = useRequest()
  const end = (id: string) => run(() => api('DELETE', `/api/devices/${id}`).then(devices.reload))
  return (
    <Section title={t.devices} text={t.devicesText} action={<PairButton onPaired={devices.reload} />}>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <Fetching {...devices} />
      {devices.value && (
        <Rows>
          {devices.value.map(({ id, user_agent, used, created, current }) => (
            <Row
              key={id}
              title={describeBrowser(user_agent) || t.unknownBrowser}
              text={`${current ? t.thisDevice : t.lastUsed(format.moment(used))} · ${t.since(format.day(created))}`}
            >
              <Button size="sm" onClick={current ? signOut : () => end(id)}>
                {current ? t.signOutHere : t.signOut}
              </Button>
            </Row>
          ))}
        </Rows>
      )}
    </Section>
  )
}
