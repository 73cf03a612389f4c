import { CloudOff } from 'lucide-react'
import { lazy, useCallback, useEffect, useState } from 'react'
import { navigate, usePathname } from 'wouter/use-browser-location'
import { admit, askServer, dismiss, WhenSignedOut } from '../accounts/arriving'
import { useCommon } from '../i18n/common'
import { native } from '../shell/native'
import { remembered, type Session } from '../sync/account'
import { useLive } from '../sync/live'
import { Button } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { Loading } from '../ui/Spinner'
import { Shell } from './Shell'
import { SignedIn } from './SignedIn'
import { useStrings } from './strings'

const SignIn = lazy(() => import('../accounts/SignIn'))
const Setup = lazy(() => import('../accounts/Setup'))
const Invite = lazy(() => import('../accounts/Invite'))
const Callback = lazy(() => import('../accounts/Callback'))
const Pair = lazy(() => import('../devices/Pair'))

type Gate = 'asking' | 'open' | 'sign_in' | 'setup' | 'unreachable'

export function App() {
  const t = useStrings()
  const common = useCommon()
  const session = useLive(remembered)
  const path = usePathname()
  const [gate, setGate] = useState<Gate>('asking')
  const ask = useCallback(() => askServer().then(setGate, () => setGate('unreachable')), [])
  useEffect(() => void ask(), [ask])

  const enter = (next: Session) => {
    if (location.pathname === '/setup') navigate('/', { replace: true })
    admit(next)
    setGate('open')
  }
  const leave = () => {
    if (session) dismiss(session.person.id)
    navigate('/', { replace: true })
  }

  if (path === '/pair' || (native && (!session || gate === 'sign_in'))) {
    return gate === 'asking' && !native ? <Loading /> : <Pair session={session} onSignedIn={enter} />
  }
  if (gate === 'setup') return <Setup onSignedIn={enter} />
  if (path === '/invite' || path === '/oidc/callback') {
    if (gate === 'asking') return <Loading />
    return path === '/invite' ? (
      <Invite session={session} onSignedIn={enter} />
    ) : (
      <Callback onSignedIn={enter} />
    )
  }
  if (gate === 'sign_in' || (gate === 'open' && !session)) return <SignIn onSignedIn={enter} />
  if (session) {
    return (
      <SignedIn key={session.person.id} session={session} onSignedOut={leave}>
        <WhenSignedOut run={ask} />
        <Shell onSignIn={() => setGate('sign_in')} />
      </SignedIn>
    )
  }
  if (gate === 'asking') return <Loading />
  return (
    <Empty icon={CloudOff} title={t.unreachable} text={t.unreachableText}>
      <Button onClick={ask}>{common.retry}</Button>
    </Empty>
  )
}
