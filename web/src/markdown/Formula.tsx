import { useMemo, useState } from 'react'
import { useOnDemand } from './onDemand'

const loadTypesetter = () => import('./typeset')

export function Formula({ tex, display, growing }: { tex: string; display: boolean; growing?: boolean }) {
  const typesetter = useOnDemand(loadTypesetter)
  const fresh = useMemo(() => typesetter?.typeset(tex, display), [typesetter, tex, display])
  // Half-written TeX is often invalid; the last valid form stands in for it rather than flickering to source.
  const [lastValid, setLastValid] = useState(fresh)
  if (growing && fresh && fresh !== lastValid) setLastValid(fresh)
  const html = fresh ?? (growing ? lastValid : null)
  const className = display ? 'markdown-formula' : undefined
  if (!html) return <code className={className}>{tex}</code>
  // biome-ignore lint/security/noDangerouslySetInnerHtml: KaTeX escapes its input
  return <span className={className} dangerouslySetInnerHTML={{ __html: html }} />
}
