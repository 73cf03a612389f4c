import { useEffect, useState } from 'react'
import { native } from '../shell/native'
import { useStatus } from '../sync/account'
import { serverFetch } from '../sync/server'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { useStrings } from './strings'
import { loadNewest } from './updates'

/** Whether the server answers over HTTP while sockets keep failing. */
function useSocketsBlocked(failures: number) {
  const [answers, setAnswers] = useState(0)
  useEffect(() => {
    if (!failures) return setAnswers(0)
    let current = true
    serverFetch('/healthz', { cache: 'no-store' })
      .then((response) => response.ok)
      .catch(() => false)
      .then((ok) => current && setAnswers((count) => (ok ? count + 1 : 0)))
    return () => {
      current = false
    }
  }, [failures])
  // One answer proves nothing: the server may have started just after the socket failed.
  return answers >= 2
}

/** The states of the connection and the store that a person has to act on. */
export function ConnectionNotice({ onSignIn }: { onSignIn(): void }) {
  const t = useStrings()
  const { link, failures, work } = useStatus()
  const blocked = useSocketsBlocked(failures)
  const action = (label: string, run: () => void) => (
    <Button size="sm" variant="primary" onClick={run}>
      {label}
    </Button>
  )
  return (
    <>
      {work === 'at_risk' && link !== 'online' && <Notice tone="danger">{t.atRiskText}</Notice>}
      {link === 'signed_out' ? (
        <Notice tone="warning" actions={action(t.signIn, onSignIn)}>
          {t.signedOutText}
        </Notice>
      ) : link === 'outdated' ? (
        <Notice tone="warning" actions={!native && action(t.reload, loadNewest)}>
          {native ? t.outdatedApp : t.outdatedText}
        </Notice>
      ) : (
        blocked && <Notice tone="warning">{t.blockedText}</Notice>
      )}
    </>
  )
}
