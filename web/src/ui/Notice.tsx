import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { cx } from './cx'

const TONES = {
  info: [Info, 'bg-sunken', 'text-muted'],
  success: [CircleCheck, 'bg-success-soft', 'text-success'],
  warning: [TriangleAlert, 'bg-warning-soft', 'text-warning'],
  danger: [CircleAlert, 'bg-danger-soft', 'text-danger'],
} as const

interface Props {
  tone?: keyof typeof TONES
  actions?: ReactNode
  className?: string
  children: ReactNode
}

/** Says, in place, what happened and what to do. */
export function Notice({ tone = 'info', actions, className, children }: Props) {
  const [Icon, background, colour] = TONES[tone]
  return (
    <div
      role={tone === 'danger' ? 'alert' : 'status'}
      className={cx(
        'flex flex-wrap items-center gap-x-3 gap-y-2 rounded-xl px-3 py-2.5 text-sm',
        background,
        className,
      )}
    >
      <div className="flex min-w-0 flex-1 basis-56 gap-2.5">
        <Icon aria-hidden className={cx('mt-0.5', colour)} />
        <div className="min-w-0 flex-1 break-words">{children}</div>
      </div>
      {actions && <div className="ml-auto flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  )
}
