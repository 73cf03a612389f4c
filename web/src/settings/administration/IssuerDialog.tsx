import type { SignInSettings } from '../../api.generated'
import { api } from '../../sync/api'
import { CopyButton } from '../../ui/CopyButton'
import { Dialog } from '../../ui/Dialog'
import { Field, Input } from '../../ui/Input'
import { RequestForm } from '../RequestForm'
import { useStrings } from './strings'

interface Props {
  settings: SignInSettings
  onSaved(): void
  onClose(): void
}

export function IssuerDialog({ settings: { provider, redirect_uri }, onSaved, onClose }: Props) {
  const t = useStrings()

  async function save(form: FormData) {
    const fields = Object.fromEntries(form)
    const kept = !fields.secret && fields.issuer === provider?.issuer
    await api('PUT', '/api/admin/oidc', { ...fields, secret: kept ? null : fields.secret })
    onSaved()
  }

  return (
    <Dialog title={t.singleSignOn} description={t.registerText} focusPanel onClose={onClose}>
      <div className="flex items-center gap-1.5 rounded-lg bg-sunken py-1 pr-1 pl-3">
        <code className="min-w-0 flex-1 break-all text-xs">{redirect_uri}</code>
        <CopyButton text={redirect_uri} />
      </div>
      <RequestForm save={save} onClose={onClose}>
        <Field label={t.label} hint={t.labelHint}>
          <Input name="label" required maxLength={40} defaultValue={provider?.label} />
        </Field>
        <Field label={t.issuer}>
          <Input name="issuer" type="url" required placeholder="https://" defaultValue={provider?.issuer} />
        </Field>
        <Field label={t.clientId}>
          <Input name="client_id" required spellCheck={false} defaultValue={provider?.client_id} />
        </Field>
        <Field label={t.secret} hint={provider ? t.secretKept : t.secretHint}>
          <Input name="secret" type="password" autoComplete="new-password" />
        </Field>
      </RequestForm>
    </Dialog>
  )
}
