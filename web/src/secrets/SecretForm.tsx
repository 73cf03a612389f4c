import type { ReactNode } from 'react'
import { useRequest } from '../accounts/useRequest'
import { Button } from '../ui/Button'
import { DialogActions } from '../ui/Dialog'
import { Field, Textarea } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { useStrings } from './strings'

interface Props {
  /** Sends the fields straight to the server: the outbox and documents are stored on the device. */
  onStore(fields: Record<string, FormDataEntryValue>): Promise<unknown>
  otherwise: ReactNode
  children?: ReactNode
}

export function SecretForm({ onStore, otherwise, children }: Props) {
  const t = useStrings()
  const { busy, error, run } = useRequest()
  return (
    <form
      className="grid grid-cols-1 gap-4"
      onSubmit={(event) => {
        event.preventDefault()
        const fields = Object.fromEntries(new FormData(event.currentTarget))
        void run(() => onStore(fields))
      }}
    >
      {children}
      <Field label={t.value} hint={t.valueHint}>
        {/* A password field would drop a key's line breaks, and the browser would offer to keep it. */}
        <Textarea
          name="value"
          required
          minLength={8}
          autoComplete="off"
          autoCapitalize="none"
          autoCorrect="off"
          spellCheck={false}
          className="max-h-32 [-webkit-text-security:disc]"
        />
      </Field>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <DialogActions>
        {otherwise}
        <Button type="submit" variant="primary" busy={busy}>
          {t.store}
        </Button>
      </DialogActions>
    </form>
  )
}
