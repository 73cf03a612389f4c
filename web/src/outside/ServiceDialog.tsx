import { newId } from '@plait/sync'
import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { ShownService } from '../api.generated'
import { useCommon } from '../i18n/common'
import { api } from '../sync/api'
import { Dialog, FormActions } from '../ui/Dialog'
import { Field, Input, Textarea } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { Segments } from '../ui/Segments'
import { useStrings } from './strings'

const PROVIDERS = { searxng: 'SearXNG', brave: 'Brave' }

export interface Editing {
  kind: Exclude<ShownService['kind'], 'program'>
  service?: ShownService
}

interface Props extends Editing {
  project: string
  onSaved(): Promise<unknown>
  onClose(): void
}

export function ServiceDialog({ service, project, onSaved, onClose, ...props }: Props) {
  const t = useStrings()
  const common = useCommon()
  const { busy, error, run } = useRequest()
  const [id] = useState(service?.id ?? newId)
  const [kind, setKind] = useState(props.kind)
  const [urls, setUrls] = useState<Record<string, string>>({ [kind]: service?.url ?? '' })
  const url = urls[kind] ?? ''
  const isSearch = kind === 'searxng' || kind === 'brave'
  const keepsKey = service?.has_key && service.kind === kind && service.url === url.trim()
  const dropsKey = service?.has_key && service.kind === kind && !keepsKey

  async function save(form: HTMLFormElement) {
    const { name, key, header, about, writes } = Object.fromEntries(new FormData(form))
    await api('PUT', `/api/services/${id}`, {
      name: isSearch ? PROVIDERS[kind] : name,
      header,
      about,
      kind,
      url,
      key: keepsKey && !key ? null : key,
      writes: !!writes,
      project: project || null,
    })
    await onSaved()
    onClose()
  }

  return (
    <Dialog title={isSearch ? t.search : (service?.name ?? t.lists[kind].add)} onClose={onClose}>
      <form
        className="grid grid-cols-1 gap-4"
        autoComplete="off"
        onSubmit={(event) => {
          event.preventDefault()
          void run(() => save(event.currentTarget))
        }}
      >
        {isSearch ? (
          <Segments<keyof typeof PROVIDERS>
            label={t.provider}
            options={PROVIDERS}
            value={kind}
            onChange={setKind}
          />
        ) : (
          <Field label={common.name} hint={t.nameHint}>
            <Input
              name="name"
              required
              maxLength={24}
              pattern="[A-Za-z][A-Za-z0-9]*([ _\-][A-Za-z0-9]+)*"
              defaultValue={service?.name}
            />
          </Field>
        )}
        {kind !== 'brave' && (
          <Field label={t.url} hint={isSearch ? t.searxngHint : t.lists[kind].urlHint}>
            <Input
              type="url"
              required
              placeholder="https://"
              value={url}
              onChange={(event) => setUrls({ ...urls, [kind]: event.target.value })}
            />
          </Field>
        )}
        <Field
          label={t.key}
          hint={keepsKey ? t.keyKept : dropsKey ? t.keyAgain : kind !== 'brave' && t.keyOptional}
        >
          <Input
            key={kind}
            name="key"
            type="password"
            autoComplete="new-password"
            required={kind === 'brave' && !keepsKey}
          />
        </Field>
        {!isSearch && (
          <Field label={t.header} hint={t.headerHint}>
            <Input
              name="header"
              placeholder="Authorization"
              pattern="[\w\-]*"
              defaultValue={service?.header}
            />
          </Field>
        )}
        {kind === 'connection' && (
          <>
            <Field label={t.about} hint={t.aboutHint}>
              <Textarea name="about" maxLength={2000} className="max-h-40" defaultValue={service?.about} />
            </Field>
            <label className="flex items-center gap-2.5">
              <input
                type="checkbox"
                name="writes"
                defaultChecked={service?.writes}
                className="size-4 shrink-0 accent-accent"
              />
              {t.writes}
            </label>
          </>
        )}
        {error && <Notice tone="danger">{error.message}</Notice>}
        <FormActions busy={busy} onClose={onClose}>
          {kind === 'connection' ? common.save : t.tryAndSave}
        </FormActions>
      </form>
    </Dialog>
  )
}
