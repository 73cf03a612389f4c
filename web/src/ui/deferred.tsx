import { type ComponentType, useEffect, useState } from 'react'
import { useCommon } from '../i18n/common'
import { useStatus } from '../sync/account'
import { toast } from './toast'

/**
 * A component whose code loads when it is first drawn, or on `preload()`. Unlike `lazy`, it appears without the
 * delay that React puts on a fallback, and a failed load is tried again when the connection changes.
 */
export function deferred<P extends object>(load: () => Promise<ComponentType<P>>) {
  let Loaded: ComponentType<P> | undefined
  const preload = () =>
    load().then(
      (component) => (Loaded = component),
      () => undefined,
    )
  // biome-ignore lint/correctness/noComponentHookFactories: this is called once per module, at load
  function Deferred(props: P) {
    const [Shown, show] = useState(() => Loaded)
    const online = useStatus().link === 'online'
    // biome-ignore lint/correctness/useExhaustiveDependencies: a new connection is the reason to try again
    useEffect(() => {
      if (!Shown)
        void preload().then((found) => (found ? show(() => found) : toast(useCommon.get().unreachable)))
    }, [Shown, online])
    return Shown ? <Shown {...props} /> : null
  }
  return Object.assign(Deferred, { preload })
}
