import { useState } from 'react'
import { useRequest } from '../../accounts/useRequest'
import type { SignInSettings } from '../../api.generated'
import { api } from '../../sync/api'
import { Button } from '../../ui/Button'
import { Confirm } from '../../ui/Dialog'
import { Select } from '../../ui/Input'
import { Notice } from '../../ui/Notice'
import { Fetching, Row, Rows, Section } from '../layout'
import { useFetched } from '../useFetched'
import { IssuerDialog } from './IssuerDialog'
import { useStrings } from './strings'

export function SignInRules() {
  const t = useStrings()
  const { value: settings, ...fetched } = useFetched<SignInSettings>('/api/admin/sign-in')
  const { busy, error, run } = useRequest()
  const [dialog, setDialog] = useState<'issuer' | 'remove'>()
  const save = (method: string, path: string, body?: object) =>
    run(() => api(method, path, body).then(fetched.reload))
  const close = () => setDialog(undefined)
  const provider = settings?.provider
  return (
    <Section title={t.signIn}>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <Fetching value={settings} {...fetched} />
      {settings && (
        <Rows>
          <Row title={t.whoInvites} text={t.whoInvitesText}>
            <Select
              aria-label={t.whoInvites}
              disabled={busy}
              value={settings.anyone_invites ? 'anyone' : 'administrators'}
              onChange={(event) =>
                save('PUT', '/api/admin/inviting', { anyone_invites: event.target.value === 'anyone' })
              }
            >
              <option value="administrators">{t.administrators}</option>
              <option value="anyone">{t.anyone}</option>
            </Select>
          </Row>
          <Row
            title={t.singleSignOn}
            text={provider ? `${provider.label} · ${provider.issuer}` : t.singleSignOnText}
          >
            <div className="flex gap-2">
              <Button size="sm" onClick={() => setDialog('issuer')}>
                {provider ? t.change : t.setUp}
              </Button>
              {provider && (
                <Button size="sm" onClick={() => setDialog('remove')}>
                  {t.turningOff.action}
                </Button>
              )}
            </div>
          </Row>
        </Rows>
      )}
      {settings && dialog === 'issuer' && (
        <IssuerDialog settings={settings} onSaved={fetched.reload} onClose={close} />
      )}
      {dialog === 'remove' && (
        <Confirm {...t.turningOff} onClose={close} onConfirm={() => save('DELETE', '/api/admin/oidc')} />
      )}
    </Section>
  )
}
