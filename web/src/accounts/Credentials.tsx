import type { ReactNode } from 'react'
import type { Session } from '../sync/account'
import type { ApiError } from '../sync/api'
import { Button } from '../ui/Button'
import { Field, Input } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { PasswordField } from './PasswordField'
import { useStrings } from './strings'
import { useRequest } from './useRequest'

interface Props {
  action: string
  /** Whether the password is being chosen. */
  fresh?: boolean
  /** This page's own words for a refusal, by its code. */
  refusals: Partial<Record<ApiError['problem']['code'], string>>
  submit(credentials: object): Promise<Session>
  onSignedIn(session: Session): void
  /** Other ways in. */
  children?: ReactNode
}

export function Credentials({ action, fresh, refusals, submit, onSignedIn, children }: Props) {
  const t = useStrings()
  const { busy, error, run } = useRequest()
  return (
    <form
      className="grid grid-cols-1 gap-4 rounded-2xl border bg-page p-6 shadow-card"
      onSubmit={(event) => {
        event.preventDefault()
        const credentials = Object.fromEntries(new FormData(event.currentTarget))
        void run(() => submit(credentials).then(onSignedIn))
      }}
    >
      <Field label={t.name}>
        <Input
          name="name"
          autoComplete="username"
          autoCapitalize="none"
          spellCheck={false}
          autoFocus
          required
        />
      </Field>
      <PasswordField label={t.password} name="password" fresh={fresh} />
      {error && <Notice tone="danger">{refusals[error.problem.code] ?? error.message}</Notice>}
      <Button type="submit" variant="primary" size="lg" busy={busy} className="mt-1">
        {action}
      </Button>
      {children}
    </form>
  )
}
