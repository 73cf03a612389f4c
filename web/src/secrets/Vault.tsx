import { Plus } from 'lucide-react'
import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { Secret } from '../api.generated'
import { useCommon } from '../i18n/common'
import { useFormat } from '../i18n/format'
import { Fetching, NoRows, Row, Rows, Section } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { useSharedProjects, Whose } from '../settings/Whose'
import { api } from '../sync/api'
import { useRights } from '../sync/indexes'
import { Button } from '../ui/Button'
import { Confirm, Dialog } from '../ui/Dialog'
import { Field, Input } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { SecretForm } from './SecretForm'
import { useStrings } from './strings'

export function Vault() {
  const t = useStrings()
  const projects = useSharedProjects('editor', 'admin', 'owner')
  const [project, setProject] = useState('')
  return (
    <Section
      title={t.title}
      text={t.text}
      action={<Whose first={{ '': t.mine }} projects={projects} value={project} onChange={setProject} />}
    >
      <Secrets key={project} project={project} />
    </Section>
  )
}

/** With an empty `project`, the person's own. */
function Secrets({ project }: { project: string }) {
  const t = useStrings()
  const common = useCommon()
  const format = useFormat()
  const query = project && `?project=${project}`
  const secrets = useFetched<Secret[]>(`/api/secrets${query}`)
  const canChange = useRights(project).admin || !project
  const { error, run } = useRequest()
  const [storing, setStoring] = useState<{ name?: string }>()
  const [deleting, setDeleting] = useState<string>()
  const close = () => setStoring(undefined)

  async function store(fields: object) {
    await api('PUT', '/api/secrets', { ...storing, ...fields, project: project || null })
    await secrets.reload()
    close()
  }

  return (
    <>
      {error && <Notice tone="danger">{error.message}</Notice>}
      <Fetching {...secrets} />
      {secrets.value?.length === 0 && <NoRows>{t.empty}</NoRows>}
      {!!secrets.value?.length && (
        <Rows>
          {secrets.value.map(({ name, author, stored }) => (
            <Row
              key={name}
              title={<span className="font-mono">{name}</span>}
              text={t.stored(author, format.day(stored))}
            >
              {canChange && (
                <div className="flex gap-2">
                  <Button size="sm" onClick={() => setStoring({ name })}>
                    {t.replace}
                  </Button>
                  <Button size="sm" onClick={() => setDeleting(name)}>
                    {common.delete}
                  </Button>
                </div>
              )}
            </Row>
          ))}
        </Rows>
      )}
      {canChange ? (
        <Button icon={Plus} className="justify-self-start" onClick={() => setStoring({})}>
          {t.add}
        </Button>
      ) : (
        <p className="text-faint text-xs">{t.adminsOnly}</p>
      )}
      {storing && (
        <Dialog title={storing.name ? t.replaceTitle(storing.name) : t.add} onClose={close}>
          <SecretForm onStore={store} otherwise={<Button onClick={close}>{common.cancel}</Button>}>
            {!storing.name && (
              <Field label={common.name} hint={t.nameHint}>
                <Input
                  name="name"
                  required
                  pattern="[A-Za-z]\w*"
                  maxLength={64}
                  autoComplete="off"
                  placeholder="SHOP_TOKEN"
                  className="font-mono uppercase"
                />
              </Field>
            )}
          </SecretForm>
        </Dialog>
      )}
      {deleting && (
        <Confirm
          title={t.deleteTitle(deleting)}
          description={t.deleteText}
          action={common.delete}
          onClose={() => setDeleting(undefined)}
          onConfirm={() => run(() => api('DELETE', `/api/secrets/${deleting}${query}`).then(secrets.reload))}
        />
      )}
    </>
  )
}
