import { LoaderCircle } from 'lucide-react'
import { useCommon } from '../i18n/common'
import { cx } from './cx'

export function Spinner({ className }: { className?: string }) {
  return <LoaderCircle aria-hidden className={cx('animate-spin', className)} />
}

/** Fills its container. It fades in late, so a quick load shows nothing. */
export function Loading() {
  const t = useCommon()
  return (
    <div
      role="status"
      aria-label={t.loading}
      className="grid h-full min-h-16 flex-1 animate-late place-items-center text-faint"
    >
      <Spinner className="size-5" />
    </div>
  )
}
