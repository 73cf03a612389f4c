import type { ComponentType } from 'react'
import { loadNewest } from '../app/updates'
import { useCommon } from '../i18n/common'
import { Unloaded } from './Unloaded'
import { useLoaded } from './useLoaded'

/** A component whose code loads when it is first shown. If that fails, as it can offline, the rest of the canvas stays. */
export function deferredPane<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  let held: { default: ComponentType<Props> } | undefined
  const hold = async () => {
    held = await load()
  }
  // biome-ignore lint/correctness/noComponentHookFactories: this is called once per component, at load
  return function Pane(props: Props) {
    const { unreachable } = useCommon()
    const { error } = useLoaded(held ? null : 'code', hold)
    // A browser may remember a failed import until the page loads again.
    return held ? (
      <held.default {...props} />
    ) : (
      <Unloaded error={error && { message: unreachable }} retry={loadNewest} />
    )
  }
}
