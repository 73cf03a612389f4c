import { useState } from 'react'
import { useRequest } from '../../accounts/useRequest'
import type { Choices, LocalStatus } from '../../api.generated'
import { useSession } from '../../sync/account'
import { api } from '../../sync/api'
import { useSite } from '../../sync/site'
import { Select } from '../../ui/Input'
import { Notice } from '../../ui/Notice'
import { NoRows, Row, Rows, Section } from '../layout'
import { Providers } from './Providers'
import { useStrings } from './strings'

const megabytes = (bytes: number) => Math.round(bytes / 1e6)

function BuiltIn({ local: { stage, name, done, total, message } }: { local: LocalStatus }) {
  const t = useStrings()
  const counted = stage === 'downloading' && total > 0
  return (
    <Section title={t.builtIn}>
      <Rows>
        <Row title={name} text={stage !== 'ready' && stage !== 'failed' && t.meanwhile}>
          <div className="grid gap-1.5 text-muted text-xs tabular-nums">
            {t.stages[stage]}
            {counted && ` · ${t.megabytes(megabytes(done), megabytes(total))}`}
            {counted && (
              <progress
                aria-label={t.stages.downloading}
                value={done}
                max={total}
                className="h-1.5 w-48 appearance-none overflow-hidden rounded-full bg-active [&::-moz-progress-bar]:bg-accent [&::-webkit-progress-bar]:bg-transparent [&::-webkit-progress-value]:bg-accent"
              />
            )}
          </div>
        </Row>
      </Rows>
      {stage === 'failed' && <Notice tone="danger">{message}</Notice>}
    </Section>
  )
}

function Roles({ editable }: { editable: boolean }) {
  const t = useStrings()
  const site = useSite()
  const { error, run } = useRequest()
  // A choice shows at once, and gives way to the server's when that arrives or the request fails.
  const [sent, setSent] = useState<{ over: Choices; choices: Choices }>()
  const choices = sent?.over === site.choices && !error ? sent.choices : site.choices
  const choose = (next: Choices) => {
    setSent({ over: site.choices, choices: next })
    void run(() => api('PUT', '/api/choices', next))
  }
  return (
    <Section title={t.roles} text={editable ? undefined : t.onlyAdmins}>
      {site.models.size === 0 ? (
        <NoRows>{t.noModels}</NoRows>
      ) : (
        <Rows>
          {(['default', 'fallback', 'light'] as const).map((role) => (
            <Row key={role} title={t.choices[role].title} text={t.choices[role].text}>
              <Select
                aria-label={t.choices[role].title}
                disabled={!editable}
                value={choices[role] ?? ''}
                onChange={(event) => choose({ ...choices, [role]: event.target.value || null })}
                className="@max-lg:w-full w-60"
              >
                {role !== 'default' && <option value="">{t.none}</option>}
                {[...site.models].map(([id, model]) => (
                  <option key={id} value={id}>
                    {model.name} · {model.provider_name}
                  </option>
                ))}
              </Select>
            </Row>
          ))}
        </Rows>
      )}
      {error && <Notice tone="danger">{error.message}</Notice>}
    </Section>
  )
}

export function Models() {
  const { admin } = useSession()
  const { local, models } = useSite()
  return (
    <>
      {admin && <Providers />}
      {local && <BuiltIn local={local} />}
      {(models.size > 0 || !admin) && <Roles editable={admin} />}
    </>
  )
}
