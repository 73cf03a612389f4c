import { CloudOff } from 'lucide-react'
import type { ComponentType } from 'react'
import { useCommon } from '../i18n/common'
import { Button } from '../ui/Button'
import { deferred } from '../ui/deferred'
import { Empty } from '../ui/Empty'
import { Loading } from '../ui/Spinner'
import { useStrings } from './strings'
import { loadNewest } from './updates'

function Waiting({ failed }: { failed: boolean }) {
  const t = useStrings()
  const common = useCommon()
  if (!failed) return <Loading />
  return (
    <Empty icon={CloudOff} title={t.broken} text={common.unreachable}>
      <Button onClick={loadNewest}>{t.reload}</Button>
    </Empty>
  )
}

/** `deferred`, for a component that fills a pane, which must not stay blank. */
export const deferredPane = <P extends object>(load: () => Promise<ComponentType<P>>) =>
  deferred(load, Waiting)
