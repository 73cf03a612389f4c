import { Pencil, Plus, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { useRequest } from '../../accounts/useRequest'
import type { ShownProvider } from '../../api.generated'
import { api } from '../../sync/api'
import { useSite } from '../../sync/site'
import { Button, IconButton } from '../../ui/Button'
import { Confirm } from '../../ui/Dialog'
import { Notice } from '../../ui/Notice'
import { Fetching, NoRows, Row, Rows, Section } from '../layout'
import { useFetched } from '../useFetched'
import { ProviderDialog } from './ProviderDialog'
import { hostOf } from './presets'
import { useStrings } from './strings'

export function Providers() {
  const t = useStrings()
  const { models } = useSite()
  const providers = useFetched<ShownProvider[]>('/api/providers')
  const { error, run } = useRequest()
  const [editing, setEditing] = useState<{ provider?: ShownProvider }>()
  const [removing, setRemoving] = useState<ShownProvider>()
  const modelsOf = (provider?: ShownProvider) =>
    [...models.values()].filter((model) => model.provider === provider?.id)
  const listed = providers.value?.filter((provider) => !provider.managed || modelsOf(provider).length)
  return (
    <Section
      title={t.providers}
      text={t.providersText}
      action={
        <Button variant="primary" icon={Plus} onClick={() => setEditing({})}>
          {t.add}
        </Button>
      }
    >
      {error && <Notice tone="danger">{error.message}</Notice>}
      <Fetching {...providers} />
      {listed?.length === 0 && <NoRows>{t.noProviders}</NoRows>}
      {!!listed?.length && (
        <Rows>
          {listed.map((provider) => (
            <Row
              key={provider.id}
              title={provider.name}
              text={[hostOf(provider.url), t.modelCount(modelsOf(provider).length)]
                .filter((part) => part && part !== provider.name)
                .join(' · ')}
            >
              {provider.managed ? (
                <span className="text-faint text-xs">{t.managed}</span>
              ) : (
                <div className="-mr-1.5 flex">
                  <IconButton
                    icon={Pencil}
                    label={t.edit(provider.name)}
                    onClick={() => setEditing({ provider })}
                  />
                  <IconButton
                    icon={Trash2}
                    label={t.remove(provider.name)}
                    onClick={() => setRemoving(provider)}
                  />
                </div>
              )}
            </Row>
          ))}
        </Rows>
      )}
      {editing && (
        <ProviderDialog
          provider={editing.provider}
          models={modelsOf(editing.provider)}
          onSaved={providers.reload}
          onClose={() => setEditing(undefined)}
        />
      )}
      {removing && (
        <Confirm
          title={`${t.remove(removing.name)}?`}
          description={t.removeText}
          action={t.removeAction}
          onClose={() => setRemoving(undefined)}
          onConfirm={() => run(() => api('DELETE', `/api/providers/${removing.id}`).then(providers.reload))}
        />
      )}
    </Section>
  )
}
