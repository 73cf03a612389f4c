import { useEffect, useState } from 'react'
import { navigate, useLocationProperty } from 'wouter/use-browser-location'
import type { Offer } from '../api.generated'
import { useCommon } from '../i18n/common'
import { useStrings as useMemberStrings } from '../members/strings'
import type { Session } from '../sync/account'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { Loading } from '../ui/Spinner'
import { Credentials } from './Credentials'
import { Page } from './Page'
import { SignInForm } from './SignIn'
import { SingleSignOn } from './SingleSignOn'
import { useStrings } from './strings'
import { useRequest } from './useRequest'

interface Props {
  session: Session | null
  onSignedIn(session: Session): void
}

export default function Invite(props: Props) {
  // The token rides in the fragment, which browsers keep out of requests and so out of logs.
  const token = useLocationProperty(() => location.hash.slice(1))
  return <Opened key={token} token={token} {...props} />
}

function Opened({ token, ...props }: Props & { token: string }) {
  const t = useStrings()
  const common = useCommon()
  const [offer, setOffer] = useState<Offer>()
  const { error, run } = useRequest()
  useEffect(() => {
    void run(() => api<Offer>('POST', '/api/invitations/read', { token }).then(setOffer))
  }, [run, token])

  if (offer) return <Offered token={token} offer={offer} {...props} />
  if (!error) return <Loading />
  const passing = error.problem.retry
  return (
    <Page title={t.invitationFailed} text={passing ? error.message : t.invitationVoid}>
      <Button size="lg" onClick={() => (passing ? location.reload() : navigate('/', { replace: true }))}>
        {passing ? common.retry : t.openPlait}
      </Button>
    </Page>
  )
}

function Offered({ token, offer, session, onSignedIn }: Props & { token: string; offer: Offer }) {
  const t = useStrings()
  const { roles } = useMemberStrings()
  const { busy, error, run } = useRequest()
  const [asked, setAsked] = useState<'register' | 'sign_in'>()
  const step = asked ?? (session ? 'accept' : offer.makes_account ? 'register' : 'sign_in')
  const next = offer.project ? `/p/${offer.project}` : '/'
  const goIn = () => navigate(next, { replace: true })
  const turnTo = (to: typeof asked, label: string) => (
    <Button variant="ghost" className="justify-self-center" onClick={() => setAsked(to)}>
      {label}
    </Button>
  )
  return (
    <Page
      title={offer.project_name ? t.joinProject(offer.project_name) : t.joinSite}
      text={offer.role ? t.invitedAs(offer.maker, roles[offer.role]) : t.invitedBy(offer.maker)}
    >
      {step === 'register' && (
        <>
          <Credentials
            fresh
            action={t.createAccount}
            refusals={{ conflict: t.nameTaken, not_found: t.invitationVoid }}
            submit={(credentials) => api('POST', '/api/invitations/register', { ...credentials, token })}
            onSignedIn={(made) => {
              onSignedIn(made)
              goIn()
            }}
          >
            <SingleSignOn invitation={token} next={next} />
          </Credentials>
          {turnTo('sign_in', t.haveAccount)}
        </>
      )}
      {step === 'sign_in' && (
        <>
          {!offer.makes_account && <Notice>{t.accountNeeded}</Notice>}
          <SignInForm
            onSignedIn={(found) => {
              onSignedIn(found)
              setAsked(undefined)
            }}
          />
          {offer.makes_account && turnTo('register', t.needAccount)}
        </>
      )}
      {step === 'accept' && session && (
        <>
          <div className="grid gap-4 rounded-2xl border bg-page p-6 text-center shadow-card">
            <p className="break-words">
              {(offer.project ? t.joiningAs : t.alreadyHere)(session.person.name)}
            </p>
            {error && (
              <Notice tone="danger">{error.status === 404 ? t.invitationVoid : error.message}</Notice>
            )}
            <Button
              variant="primary"
              size="lg"
              busy={busy}
              onClick={() => run(() => api('POST', '/api/invitations/accept', { token }).then(goIn))}
            >
              {offer.project ? t.join : t.openPlait}
            </Button>
          </div>
          {turnTo('sign_in', t.otherAccount)}
        </>
      )}
    </Page>
  )
}
