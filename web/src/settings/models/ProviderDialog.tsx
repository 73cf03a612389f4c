import { newId } from '@plait/sync'
import { useState } from 'react'
import { useRequest } from '../../accounts/useRequest'
import type { ListedModel, ModelSettings, ShownProvider } from '../../api.generated'
import { useCommon } from '../../i18n/common'
import { api } from '../../sync/api'
import { Button } from '../../ui/Button'
import { Dialog, DialogActions } from '../../ui/Dialog'
import { Field, Input } from '../../ui/Input'
import { Notice } from '../../ui/Notice'
import { Segments } from '../../ui/Segments'
import { ModelPicker } from './ModelPicker'
import { hostOf, PRESETS, type Preset, presetOf } from './presets'
import { useStrings } from './strings'

interface Props {
  /** Absent when one is being added. */
  provider?: ShownProvider
  models: ModelSettings[]
  onSaved(): void
  onClose(): void
}

export function ProviderDialog({ provider, models, onSaved, onClose }: Props) {
  const t = useStrings()
  const common = useCommon()
  const [id] = useState(provider?.id ?? newId)
  const [preset, setPreset] = useState<Preset>(provider ? presetOf(provider) : 'openai')
  const [name, setName] = useState(provider?.name ?? PRESETS.openai.name)
  const [url, setUrl] = useState(provider?.url ?? PRESETS.openai.url)
  const [key, setKey] = useState('')
  const [chosen, setChosen] = useState(models)
  const [listed, setListed] = useState<ListedModel[]>()
  const [tested, setTested] = useState('')
  const testing = useRequest()
  const saving = useRequest()

  const keepsKey = !!provider?.has_key && url === provider.url
  const connection = {
    kind: PRESETS[preset].kind,
    url: url.trim(),
    key: key.trim() || (keepsKey ? null : ''),
  }
  // A test's verdict speaks only for the address and key that it was run with.
  const verdictHolds = tested === JSON.stringify(connection) && !testing.busy
  const hints: Partial<Record<Preset, string>> = { ollama: t.ollamaHint, other: t.urlHint }

  function choosePreset(next: Preset) {
    setPreset(next)
    setName(PRESETS[next].name)
    setUrl(PRESETS[next].url)
    // One provider's key must not be sent to another.
    setKey('')
    setListed(undefined)
    setChosen([])
  }

  async function test() {
    setTested(JSON.stringify(connection))
    const result = await api<{ models: ListedModel[] }>('POST', '/api/providers/test', {
      ...connection,
      id: provider?.id,
    })
    setListed(result.models)
  }

  async function save() {
    await api('PUT', `/api/providers/${id}`, {
      ...connection,
      name: name.trim() || hostOf(connection.url),
      models: chosen.map(({ name, context_window, input_price, cached_price, output_price }) => ({
        name,
        context_window,
        input_price,
        cached_price,
        output_price,
      })),
    })
    onSaved()
    onClose()
  }

  return (
    <Dialog wide title={provider ? t.edit(provider.name) : t.add} onClose={onClose}>
      {!provider && (
        <Segments
          label={t.provider}
          options={{ openai: 'OpenAI', anthropic: 'Anthropic', ollama: 'Ollama', other: t.other }}
          value={preset}
          onChange={choosePreset}
        />
      )}
      <form
        className="grid gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          void testing.run(test)
        }}
      >
        <div className="grid gap-4 sm:grid-cols-[1fr_2fr]">
          <Field label={common.name}>
            <Input
              value={name}
              placeholder={hostOf(url)}
              maxLength={100}
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
          <Field label={t.url} hint={hints[preset]}>
            <Input
              type="url"
              required
              value={url}
              placeholder="https://…/v1"
              onChange={(event) => setUrl(event.target.value)}
            />
          </Field>
        </div>
        <div className="grid grid-cols-[1fr_auto] items-end gap-2">
          <Field label={t.key}>
            <Input
              type="password"
              // Browsers ignore "off" here, and would fill in the account's own password.
              autoComplete="new-password"
              value={key}
              placeholder={keepsKey ? t.keyKept : hints[preset] && t.keyOptional}
              onChange={(event) => setKey(event.target.value)}
            />
          </Field>
          <Button type="submit" busy={testing.busy} className="h-9! touch:h-10! min-w-20">
            {t.test}
          </Button>
        </div>
      </form>
      {provider?.has_key && !keepsKey && !key && <Notice tone="warning">{t.keyAgain}</Notice>}
      {verdictHolds && (
        <Notice tone={testing.error ? 'danger' : 'success'}>
          {testing.error?.message ?? (listed?.length ? t.connected(listed.length) : t.connectedEmpty)}
        </Notice>
      )}
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          void saving.run(save)
        }}
      >
        <ModelPicker key={preset} listed={listed} chosen={chosen} onChange={setChosen} />
        {saving.error && <Notice tone="danger">{saving.error.message}</Notice>}
        <DialogActions>
          {listed && !chosen.length && <p className="flex-1 self-center text-faint text-xs">{t.chooseOne}</p>}
          <Button onClick={onClose}>{common.cancel}</Button>
          <Button
            type="submit"
            variant="primary"
            busy={saving.busy}
            disabled={!chosen.length || !connection.url}
          >
            {common.save}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  )
}
