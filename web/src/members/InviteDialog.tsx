import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { NewInvitation, Role } from '../api.generated'
import { api } from '../sync/api'
import { serverOrigin } from '../sync/server'
import { Button } from '../ui/Button'
import { CopyField } from '../ui/CopyField'
import { Dialog, DialogActions, FormActions } from '../ui/Dialog'
import { Field, Input, Select } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { RoleSelect } from './RoleSelect'
import { useStrings } from './strings'

interface Props {
  project?: string
  mine?: Role
  onMade(): void
  onClose(): void
}

export function InviteDialog({ project, mine, onMade, onClose }: Props) {
  const t = useStrings()
  const { busy, error, run } = useRequest()
  const [note, setNote] = useState('')
  const [role, setRole] = useState<Role>('editor')
  const [days, setDays] = useState(7)
  const [made, setMade] = useState<NewInvitation>()

  async function create() {
    const terms = { note: note.trim(), days, ...(project && { project_id: project, role }) }
    setMade(await api<NewInvitation>('POST', '/api/invitations', terms))
    onMade()
  }

  if (made) {
    const link = `${serverOrigin()}/invite#${made.token}`
    return (
      <Dialog title={t.linkReady} description={t.linkReadyText} onClose={onClose}>
        <CopyField autoFocus label={t.link} action={t.copyLink} value={link} />
        {!made.invitation.makes_account && <Notice>{t.accountsOnly}</Notice>}
        <DialogActions>
          <Button onClick={onClose}>{t.done}</Button>
        </DialogActions>
      </Dialog>
    )
  }
  return (
    <Dialog title={t.invite} onClose={onClose}>
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          void run(create)
        }}
      >
        <Field label={t.note} hint={t.noteHint}>
          <Input maxLength={100} value={note} onChange={(event) => setNote(event.target.value)} />
        </Field>
        {project && (
          <Field label={t.role} hint={t.abilities[role]}>
            <RoleSelect mine={mine} value={role} onChoose={setRole} />
          </Field>
        )}
        <Field label={t.lasts}>
          <Select value={days} onChange={(event) => setDays(Number(event.target.value))}>
            {[1, 7, 30].map((count) => (
              <option key={count} value={count}>
                {t.days(count)}
              </option>
            ))}
          </Select>
        </Field>
        {error && <Notice tone="danger">{error.message}</Notice>}
        <FormActions busy={busy} onClose={onClose}>
          {t.createLink}
        </FormActions>
      </form>
    </Dialog>
  )
}
