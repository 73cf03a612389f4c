import { QrCode, RotateCw } from 'lucide-react'
import { useCallback, useEffect, useEffectEvent, useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { Pairing, PairingState } from '../api.generated'
import { Fetching } from '../settings/layout'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { CopyField } from '../ui/CopyField'
import { Dialog } from '../ui/Dialog'
import { Notice } from '../ui/Notice'
import { toast } from '../ui/toast'
import { useStrings } from './strings'

const POLL_MS = 1000
const MARGIN = 4
const LOOPBACK = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/

/** Dark on white in either theme, which is what cameras read. */
function Code({ rows, label }: { rows: string[]; label: string }) {
  const side = rows.length + 2 * MARGIN
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(({ index, 0: { length } }) => `M${index} ${y}h${length}v1h-${length}z`),
  )
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox={`${-MARGIN} ${-MARGIN} ${side} ${side}`}
      shapeRendering="crispEdges"
      className="mx-auto size-60! rounded-xl border bg-white"
    >
      <path d={runs.join('')} fill="#000" />
    </svg>
  )
}

function PairDialog(props: { onPaired(): void; onClose(): void }) {
  const t = useStrings()
  const [pairing, setPairing] = useState<Pairing | 'expired'>()
  const { error, run } = useRequest()
  const begin = useCallback(() => run(() => api<Pairing>('POST', '/api/pairings').then(setPairing)), [run])
  useEffect(() => void begin(), [begin])

  const paired = useEffectEvent(() => {
    toast(t.paired)
    props.onPaired()
    props.onClose()
  })
  useEffect(() => {
    if (typeof pairing !== 'object') return
    const path = `/api/pairings/${pairing.id}`
    const ends = Date.now() + pairing.seconds * 1000
    const poll = setInterval(async () => {
      const state = await api<PairingState>('GET', path).catch(() => null)
      if (state?.used) paired()
      else if (Date.now() > ends) setPairing('expired')
    }, POLL_MS)
    return () => {
      clearInterval(poll)
      // Unreached, the code still runs out by itself.
      api('DELETE', path).catch(() => {})
    }
  }, [pairing])

  return (
    <Dialog title={t.pair} description={t.pairText} focusPanel onClose={props.onClose}>
      <Fetching value={pairing} error={error} reload={begin} />
      {pairing === 'expired' && !error && (
        <Notice
          actions={
            <Button size="sm" icon={RotateCw} onClick={begin}>
              {t.newCode}
            </Button>
          }
        >
          {t.expired}
        </Notice>
      )}
      {typeof pairing === 'object' && (
        <>
          {LOOPBACK.test(pairing.link) && <Notice tone="warning">{t.loopback}</Notice>}
          <Code rows={pairing.qr} label={t.code} />
          <CopyField label={t.link} action={t.copyLink} value={pairing.link} />
          <p className="text-faint text-xs">{t.keepSecret}</p>
        </>
      )}
    </Dialog>
  )
}

export function PairButton({ onPaired }: { onPaired(): void }) {
  const t = useStrings()
  const [open, setOpen] = useState(false)
  return (
    <>
      <Button icon={QrCode} onClick={() => setOpen(true)}>
        {t.pair}
      </Button>
      {open && <PairDialog onPaired={onPaired} onClose={() => setOpen(false)} />}
    </>
  )
}
