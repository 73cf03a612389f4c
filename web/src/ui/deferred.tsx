import { type ComponentType, useEffect, useState } from 'react'
import { useCommon } from '../i18n/common'
import { useLink } from '../sync/account'
import { toast } from './toast'

/**
 * A component whose code loads when it is first drawn, or on `preload()`. Unlike `lazy`, it appears without the
 * delay that React puts on a fallback, and a failed load is tried again when the connection changes.
 */
export function deferred<P extends object>(
  load: () => Promise<ComponentType<P>>,
  StandIn?: ComponentType<NoInfer<P> & { failed: boolean }>,
) {
  let Loaded: ComponentType<P> | undefined
  const preload = () =>
    load().then(
      (component) => (Loaded = component),
      () => undefined,
    )
  function Deferred(props: P) {
    const [Shown, show] = useState(() => Loaded)
    const [failed, setFailed] = useState(false)
    const online = useLink() === 'online'
    // biome-ignore lint/correctness/useExhaustiveDependencies: a new connection is the reason to try again
    useEffect(() => {
      const fail = () => (StandIn ? setFailed(true) : toast(useCommon.get().unreachable))
      if (!Shown) void preload().then((found) => (found ? show(() => found) : fail()))
    }, [Shown, online])
    return Shown ? <Shown {...props} /> : StandIn && <StandIn {...props} failed={failed} />
  }
  return Object.assign(Deferred, { preload })
}
