import { useRequest } from '../../accounts/useRequest'
import type { SignInSettings } from '../../api.generated'
import { useCommon } from '../../i18n/common'
import { api } from '../../sync/api'
import { CopyButton } from '../../ui/CopyButton'
import { Dialog, FormActions } from '../../ui/Dialog'
import { Field, Input } from '../../ui/Input'
import { Notice } from '../../ui/Notice'
import { useStrings } from './strings'

interface Props {
  settings: SignInSettings
  onSaved(): void
  onClose(): void
}

export function IssuerDialog({ settings: { provider, redirect_uri }, onSaved, onClose }: Props) {
  const t = useStrings()
  const common = useCommon()
  const { busy, error, run } = useRequest()

  async function save(form: HTMLFormElement) {
    const fields = Object.fromEntries(new FormData(form))
    const kept = !fields.secret && fields.issuer === provider?.issuer
    await api('PUT', '/api/admin/oidc', { ...fields, secret: kept ? null : fields.secret })
    onSaved()
    onClose()
  }

  return (
    <Dialog title={t.singleSignOn} description={t.registerText} focusPanel onClose={onClose}>
      <div className="flex items-center gap-1.5 rounded-lg bg-sunken py-1 pr-1 pl-3">
        <code className="min-w-0 flex-1 break-all text-xs">{redirect_uri}</code>
        <CopyButton text={redirect_uri} />
      </div>
      <form
        className="grid grid-cols-1 gap-4"
        autoComplete="off"
        onSubmit={(event) => {
          event.preventDefault()
          void run(() => save(event.currentTarget))
        }}
      >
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
        {error && <Notice tone="danger">{error.message}</Notice>}
        <FormActions busy={busy} onClose={onClose}>
          {common.save}
        </FormActions>
      </form>
    </Dialog>
  )
}
