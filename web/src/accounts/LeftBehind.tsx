import { useLive } from '../sync/live'
import { Notice } from '../ui/Notice'
import { departed, wasSignedOut } from './arriving'
import { useStrings } from './strings'

/** Says that the session has ended, and whose unsent work waits on this device. */
export function LeftBehind() {
  const t = useStrings()
  const authors = useLive(departed).filter(({ unsent }) => unsent)
  if (!authors.length) return wasSignedOut() && <Notice>{t.signedOut}</Notice>
  return (
    <Notice tone="warning">{[t.signedOut, ...authors.map(({ name }) => t.unsent(name))].join(' ')}</Notice>
  )
}
