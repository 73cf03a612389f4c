import { CloudOff, FileWarning } from 'lucide-react'
import type { ReactNode } from 'react'
import { useCommon } from '../i18n/common'
import { useStatus } from '../sync/account'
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

/** Stands in for something that comes from the server: while it loads, when offline, and when it fails. */
export function Unloaded({ error, retry, children }: Props) {
  const t = useStrings()
  const common = useCommon()
  const { link } = useStatus()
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
