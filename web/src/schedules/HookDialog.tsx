import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { HookSecret, Schedule } from '../api.generated'
import { useCommon } from '../i18n/common'
import { api } from '../sync/api'
import { serverOrigin } from '../sync/server'
import { Button } from '../ui/Button'
import { CopyButton } from '../ui/CopyButton'
import { Dialog, DialogActions } from '../ui/Dialog'
import { Notice } from '../ui/Notice'
import { useStrings } from './strings'

/** The secret comes by a request of its own, so that no outbox or replica ever holds it. */
export function HookDialog({ schedule, onClose }: { schedule: Schedule; onClose(): void }) {
  const t = useStrings()
  const common = useCommon()
  const { busy, error, run } = useRequest()
  const [secret, setSecret] = useState<string>()
  const address = `${serverOrigin()}/api/hooks/${schedule.id}`
  const example = `curl ${address} \\\n  -H 'Authorization: Bearer ${secret ?? 'SECRET'}' \\\n  -d '{"event_id": "1", "text": "Hello"}'`
  const make = () =>
    run(async () => setSecret((await api<HookSecret>('POST', `/api/schedules/${schedule.id}/secret`)).secret))
  return (
    <Dialog wide focusPanel title={schedule.title} description={t.connectText} onClose={onClose}>
      <Copyable label={t.address} text={address} />
      {secret && <Copyable label={t.secret} text={secret} />}
      <Copyable label={t.example} text={example} />
      <Notice tone={secret ? 'warning' : 'info'}>
        {secret ? t.shownOnce : schedule.has_secret ? t.replaceText : t.noSecret}
      </Notice>
      {error && <Notice tone="danger">{error.message}</Notice>}
      {!secret && (
        <DialogActions>
          <Button onClick={onClose}>{common.cancel}</Button>
          <Button variant={schedule.has_secret ? 'danger' : 'primary'} busy={busy} onClick={make}>
            {schedule.has_secret ? t.replaceSecret : t.getSecret}
          </Button>
        </DialogActions>
      )}
    </Dialog>
  )
}

function Copyable({ label, text }: { label: string; text: string }) {
  return (
    <section aria-label={label} className="grid grid-cols-1 gap-1.5">
      <h3 className="font-medium">{label}</h3>
      <div className="flex items-start gap-1 rounded-lg border bg-sunken p-1 pl-3">
        <code className="wrap-anywhere min-w-0 flex-1 self-center whitespace-pre-wrap py-1 font-mono text-xs">
          {text}
        </code>
        <CopyButton text={text} />
      </div>
    </section>
  )
}
