import { CloudOff, FileWarning } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { useCommon } from '../i18n/common'
import { useLink } from '../sync/account'
import { Button } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { Loading } from '../ui/Spinner'
import { useStrings } from './strings'

interface Props {
  error?: { message: string }
  retry(): void
  /** Further ways on from an error. */
  children?: ReactNode
}

/**
 * Stands in for something that comes from the server: while it loads, when offline, and when it fails.
 * It tries again when the connection returns.
 */
export function Unloaded({ error, retry, children }: Props) {
  const t = useStrings()
  const common = useCommon()
  const link = useLink()
  const wasCutOff = useRef(false)
  useEffect(() => {
    const isBack = wasCutOff.current && link === 'online'
    wasCutOff.current = link !== 'online' && (wasCutOff.current || !!error)
    if (isBack) retry()
  })
  if (!error) return <Loading />
  const again = <Button onClick={retry}>{common.retry}</Button>
  return link === 'offline' ? (
    <Empty icon={CloudOff} title={t.needsConnection} text={t.offlineText}>
      {again}
    </Empty>
  ) : (
    <Empty icon={FileWarning} title={t.notShown} text={error.message}>
      {again}
      {children}
    </Empty>
  )
}
