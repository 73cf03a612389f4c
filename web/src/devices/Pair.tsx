/** The new device's side of pairing. Anyone can send a link, so nothing happens until the person has seen whose it is. */

import type { Person } from '@plait/sync'
import { useEffect, useState } from 'react'
import { navigate, useLocationProperty } from 'wouter/use-browser-location'
import { LeftBehind } from '../accounts/LeftBehind'
import { Page } from '../accounts/Page'
import { useRequest } from '../accounts/useRequest'
import type { PairedApp, Session } from '../api.generated'
import { useCommon } from '../i18n/common'
import type { Credentials } from '../shell/keychain'
import { native } from '../shell/native'
import { ApiError, api } from '../sync/api'
import { Button } from '../ui/Button'
import { Field, Input } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { Loading } from '../ui/Spinner'
import { useStrings } from './strings'

const CARD = 'grid grid-cols-1 gap-4 rounded-2xl border bg-page p-6 shadow-card'
const APPLE = /iPhone|iPad|Macintosh/.test(navigator.userAgent)

interface Props {
  /** Whoever is signed in here now. */
  session: Session | null
  onSignedIn(session: Session): void
}

const isLink = (text: string) => /^https?:\/\/[^/\s@]+\/pair#[\w-]+$/i.test(text) && URL.canParse(text)

function LinkForm() {
  const t = useStrings()
  const [wrong, setWrong] = useState(false)
  return (
    <Page title={t.connect} text={t.connectText}>
      <LeftBehind />
      <form
        className={CARD}
        onSubmit={(event) => {
          event.preventDefault()
          const link = String(new FormData(event.currentTarget).get('link')).trim()
          if (isLink(link)) navigate(`/pair?${new URLSearchParams({ link })}`)
          else setWrong(true)
        }}
      >
        <Field label={t.link}>
          <Input
            name="link"
            inputMode="url"
            autoCapitalize="none"
            autoComplete="off"
            spellCheck={false}
            required
          />
        </Field>
        {wrong && <Notice tone="danger">{t.notALink}</Notice>}
        <Button type="submit" variant="primary" size="lg">
          {t.next}
        </Button>
      </form>
    </Page>
  )
}

function Offer({ link, session, onSignedIn }: Props & { link: string }) {
  const t = useStrings()
  const common = useCommon()
  const { origin, host, hash } = new URL(link)
  const code = hash.slice(1)
  const [person, setPerson] = useState<Person>()
  const { busy, error, run } = useRequest()
  useEffect(() => {
    void run(() => api<Person>('POST', `${origin}/api/pairings/read`, { code }).then(setPerson))
  }, [origin, code, run])

  async function accept() {
    if (!native) {
      const entered = await api<Session>('POST', '/api/pairings/browser', { code })
      navigate('/', { replace: true })
      return onSignedIn(entered)
    }
    const app = await api<PairedApp>('POST', `${origin}/api/pairings/app`, { code })
    // Otherwise the account that is left would go on sending this device its notifications.
    if (session) await api('DELETE', '/api/session').catch(() => {})
    const credentials: Credentials = {
      server: origin,
      token: app.token,
      pass: app.media_pass,
      session: app.session,
    }
    await native.writeSecret({ value: JSON.stringify(credentials) })
    location.replace('/')
  }

  if (!person && !error) return <Loading />
  const isSpent = error instanceof ApiError && error.status === 404
  return (
    <Page title={person ? t.signInAs(person.name) : t.notPaired} text={person && t.onlyYours(host)}>
      <div className={CARD}>
        {error && <Notice tone="danger">{isSpent ? t.spent : error.message}</Notice>}
        {person && session && session.person.id !== person.id && (
          <Notice tone="warning">{t.replaces(session.person.name)}</Notice>
        )}
        {person && !isSpent && (
          <Button variant="primary" size="lg" busy={busy} onClick={() => run(accept)}>
            {native ? t.signIn : t.useBrowser}
          </Button>
        )}
        {person && !isSpent && !native && APPLE && (
          <Button size="lg" onClick={() => location.assign(`plait://pair?${new URLSearchParams({ link })}`)}>
            {t.useApp}
          </Button>
        )}
        {!person && !isSpent && (
          <Button size="lg" onClick={() => location.reload()}>
            {common.retry}
          </Button>
        )}
        <Button variant="ghost" size="lg" onClick={() => navigate('/', { replace: true })}>
          {common.cancel}
        </Button>
      </div>
    </Page>
  )
}

export default function Pair(props: Props) {
  const link = useLocationProperty(() =>
    native ? (new URLSearchParams(location.search).get('link') ?? '') : location.href,
  )
  return native && !isLink(link) ? <LinkForm /> : <Offer key={link} link={link} {...props} />
}
