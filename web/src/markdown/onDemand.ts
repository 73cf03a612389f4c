import { useEffect, useState } from 'react'

const loaded = new Map<() => Promise<object>, object>()

/**
 * A heavy module once it has loaded, and null until then. A load that fails, as it does offline, is tried again
 * when the network returns.
 */
export function useOnDemand<Module extends object>(
  load: () => Promise<Module>,
  wanted = true,
): Module | null {
  const [module, setModule] = useState((loaded.get(load) as Module | undefined) ?? null)
  useEffect(() => {
    if (module || !wanted) return
    const attempt = () =>
      load().then(
        (result) => {
          loaded.set(load, result)
          setModule(result)
        },
        () => setModule(null),
      )
    void attempt()
    addEventListener('online', attempt)
    return () => removeEventListener('online', attempt)
  }, [load, module, wanted])
  return module
}
