import { newId } from '@plait/sync'
import { Trash2 } from 'lucide-react'
import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import { go } from '../app/place'
import { useCommon } from '../i18n/common'
import { Section } from '../settings/layout'
import { useLink, useSession } from '../sync/account'
import { api } from '../sync/api'
import { useProject } from '../sync/indexes'
import { useSite } from '../sync/site'
import { Button } from '../ui/Button'
import { Dialog, DialogActions } from '../ui/Dialog'
import { Field, Input } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { toast } from '../ui/toast'
import { useStrings } from './strings'

const words = (name: string) => name.trim().split(/\s+/).join(' ')

export function DeleteProject({ project }: { project: string }) {
  const t = useStrings()
  const common = useCommon()
  const home = useSession().project
  const name = useProject(project)?.name ?? ''
  const text = t.deleteText(useSite().retention?.trash ?? 0)
  const offline = useLink() !== 'online'
  const { busy, error, run } = useRequest()
  const [typed, setTyped] = useState<string>()
  const close = () => setTyped(undefined)

  // Not through the outbox: it must not happen days later, when a device comes back.
  async function remove() {
    await api('POST', '/api/commands', {
      id: newId(),
      type: 'project.delete',
      project_id: project,
      name: typed,
    })
    go({ project: home })
    toast(t.wasDeleted(name))
  }

  return (
    <Section title={t.deleteProject} text={text}>
      <div>
        <Button icon={Trash2} disabled={offline || !name} onClick={() => setTyped('')}>
          {t.deleteProject}
        </Button>
      </div>
      {typed !== undefined && (
        <Dialog title={t.deleteTitle(name)} description={text} onClose={close}>
          <form
            className="grid grid-cols-1 gap-4"
            onSubmit={(event) => {
              event.preventDefault()
              void run(remove)
            }}
          >
            <Field label={t.typeName}>
              <Input
                autoComplete="off"
                autoCapitalize="none"
                value={typed}
                onChange={(event) => setTyped(event.target.value)}
              />
            </Field>
            {error && <Notice tone="danger">{error.message}</Notice>}
            <DialogActions>
              <Button onClick={close}>{common.cancel}</Button>
              <Button type="submit" variant="danger" busy={busy} disabled={words(typed) !== words(name)}>
                {t.deleteProject}
              </Button>
            </DialogActions>
          </form>
        </Dialog>
      )}
    </Section>
  )
}
