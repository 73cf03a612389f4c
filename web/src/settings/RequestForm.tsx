import type { ReactNode } from 'react'
import { useRequest } from '../accounts/useRequest'
import { useCommon } from '../i18n/common'
import { FormActions } from '../ui/Dialog'
import { Notice } from '../ui/Notice'

interface Props {
  save(form: FormData): Promise<unknown>
  onClose(): void
  children: ReactNode
}

/** A dialog's fields. It closes once they are saved, and otherwise stays, with the reason. */
export function RequestForm({ save, onClose, children }: Props) {
  const common = useCommon()
  const { busy, error, run } = useRequest()
  return (
    <form
      className="grid grid-cols-1 gap-4"
      autoComplete="off"
      onSubmit={(event) => {
        event.preventDefault()
        const form = new FormData(event.currentTarget)
        void run(() => save(form).then(onClose))
      }}
    >
      {children}
      {error && <Notice tone="danger">{error.message}</Notice>}
      <FormActions busy={busy} onClose={onClose}>
        {common.save}
      </FormActions>
    </form>
  )
}
