import { PasswordField } from '../accounts/PasswordField'
import { useRequest } from '../accounts/useRequest'
import { useSession } from '../sync/account'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { toast } from '../ui/toast'
import { Section } from './layout'
import { useStrings } from './strings'

export function Password({ first, onSet }: { first: boolean; onSet(): void }) {
  const t = useStrings()
  const { name } = useSession().person
  const { busy, error, run } = useRequest()
  const change = async (form: HTMLFormElement) => {
    await api('PUT', '/api/password', Object.fromEntries(new FormData(form)))
    form.reset()
    toast(first ? t.passwordSet : t.passwordChanged)
    onSet()
  }
  return (
    <Section title={t.password} text={t.signedInAs(name)}>
      <form
        className="grid max-w-sm gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          void run(() => change(event.currentTarget))
        }}
      >
        {/* Tells a password manager which entry to update. */}
        <input hidden readOnly autoComplete="username" value={name} />
        {!first && <PasswordField label={t.currentPassword} name="current" />}
        <PasswordField label={t.newPassword} name="password" fresh />
        {error && (
          <Notice tone="danger">
            {error.problem.code === 'forbidden' ? t.wrongPassword : error.message}
          </Notice>
        )}
        <Button type="submit" variant="primary" busy={busy} className="justify-self-start">
          {first ? t.setPassword : t.changePassword}
        </Button>
      </form>
    </Section>
  )
}
