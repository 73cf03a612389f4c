import { Check, CloudAlert, CloudOff, CloudUpload, type LucideIcon } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useDevice, useStatus } from '../sync/account'
import { useLive } from '../sync/live'
import { cx } from '../ui/cx'
import { useStrings } from './strings'

/** Stays true for a moment after `value` falls, so that typing does not make the status flicker. */
function useHeld(value: boolean) {
  const [held, setHeld] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => setHeld(value), value ? 0 : 600)
    return () => clearTimeout(timer)
  }, [value])
  return value || held
}

/** Says where the person's work is. When `quiet`, it shows only while something is amiss. */
export function SyncStatus({ quiet }: { quiet?: boolean }) {
  const t = useStrings()
  const { link, failures, work } = useStatus()
  const device = useDevice()
  const stuck = useLive(device.uploads).some(({ problem }) => problem?.retry === false)
  const refused = useLive(device.returned).length > 0 || stuck
  const saving = useHeld(work !== 'saved')
  const away = link !== 'online' && (link !== 'connecting' || failures > 0)

  function describe(): [LucideIcon, string, string?] {
    if (work === 'at_risk') return [CloudAlert, t.atRisk, 'text-danger']
    if (refused) return [CloudAlert, t.refused, 'text-danger']
    if (work === 'unknown') return [CloudAlert, t.storeUnreadable, 'text-warning']
    if (away)
      return [CloudOff, { saved: t.offline, on_device: t.onDevice, storing: t.saving }[work], 'text-warning']
    if (link === 'connecting') return [CloudUpload, t.connecting]
    return saving ? [CloudUpload, t.saving] : [Check, t.saved]
  }
  const [Icon, text, colour] = describe()
  if (quiet && !colour) return null
  return (
    <span
      className={cx(
        'flex min-w-0 items-center gap-1.5 font-normal text-xs',
        quiet && 'justify-center',
        colour ?? 'text-faint',
      )}
    >
      <Icon aria-hidden className="size-3.5" />
      <span className="truncate">{text}</span>
    </span>
  )
}
