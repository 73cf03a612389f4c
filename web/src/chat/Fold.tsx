import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { cx } from '../ui/cx'

interface Props {
  open: boolean
  onToggle(open: boolean): void
  className?: string
  children: ReactNode
}

/** The line that opens and closes a folded part. */
export function Fold({ open, onToggle, className, children }: Props) {
  return (
    <button
      type="button"
      data-fold
      aria-expanded={open}
      onClick={() => onToggle(!open)}
      className={cx(
        'flex h-8 touch:h-9 min-w-0 max-w-full items-center gap-2 rounded-lg text-left text-muted hover:text-ink',
        className,
      )}
    >
      {children}
      <ChevronRight
        aria-hidden
        className={cx('size-3.5 text-faint transition-transform', open && 'rotate-90')}
      />
    </button>
  )
}
