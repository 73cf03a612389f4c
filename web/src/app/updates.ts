import { registerSW } from 'virtual:pwa-register'
import { navigate } from 'wouter/use-browser-location'
import { toast } from '../ui/toast'
import { useStrings } from './strings'

/** Stores the app for starting with no network. A newer version waits until the person asks for it. */
export function installOffline() {
  // A notification was clicked while this page was open.
  navigator.serviceWorker?.addEventListener(
    'message',
    ({ data }) => data?.type === 'open' && navigate(data.path),
  )
  registerSW({
    onNeedRefresh() {
      const t = useStrings.get()
      toast(t.newVersion, { label: t.reload, run: loadNewest })
    },
  })
}

/** Reloads into the server's version, which a plain reload would not do while the stored one is in use. */
export async function loadNewest() {
  const registration = await navigator.serviceWorker?.getRegistration()
  await registration?.update().catch(() => {})
  const worker = registration?.installing ?? registration?.waiting
  if (!worker) return location.reload()
  worker.addEventListener('statechange', () => {
    if (worker.state === 'activated' || worker.state === 'redundant') location.reload()
  })
  worker.postMessage({ type: 'SKIP_WAITING' })
}
