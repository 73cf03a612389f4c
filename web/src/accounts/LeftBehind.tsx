import { useLive } from '../sync/live'
import { Notice } from '../ui/Notice'
import { departed } from './arriving'
import { useStrings } from './strings'

/** Says whose unsent work waits on this device. */
export function LeftBehind() {
  const t = useStrings()
  return useLive(departed)
    .filter(({ unsent }) => unsent)
    .map(({ id, name }) => (
      <Notice key={id} tone="warning">
        {t.signedOut} {t.unsent(name)}
      </Notice>
    ))
}
