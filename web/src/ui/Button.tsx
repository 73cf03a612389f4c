import type { LucideIcon } from 'lucide-react'
import type { ComponentProps } from 'react'
import { cx } from './cx'
import { Spinner } from './Spinner'
import { Tooltip } from './Tooltip'

const BASE =
  'inline-flex shrink-0 select-none items-center justify-center gap-1.5 whitespace-nowrap rounded-lg font-medium transition-colors disabled:opacity-45'

const VARIANTS = {
  primary: 'bg-accent text-on-accent enabled:hover:brightness-110',
  secondary: 'border border-line-strong bg-raised text-ink enabled:hover:bg-sunken',
  ghost:
    'text-muted enabled:hover:bg-hover enabled:hover:text-ink aria-expanded:bg-hover aria-pressed:bg-active',
  danger: 'bg-danger text-page enabled:hover:brightness-110',
}

const SIZES = {
  sm: 'h-7 touch:min-w-11 px-2.5 touch:px-3 text-xs',
  md: 'h-8 touch:min-w-11 px-3 text-sm',
  lg: 'h-10 px-4 text-sm',
}

interface Props extends ComponentProps<'button'> {
  variant?: keyof typeof VARIANTS
  size?: keyof typeof SIZES
  icon?: LucideIcon
  busy?: boolean
}

export function Button({ variant = 'secondary', size = 'md', icon: Icon, busy, ...props }: Props) {
  return (
    <button
      type="button"
      {...props}
      data-face={variant === 'ghost' ? undefined : size}
      disabled={props.disabled || busy}
      className={cx(BASE, VARIANTS[variant], SIZES[size], props.className)}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden className={cx(size === 'sm' && 'size-3.5')} />}
      {props.children}
    </button>
  )
}

interface IconProps extends ComponentProps<'button'> {
  icon: LucideIcon
  label: string
  keys?: string
  variant?: keyof typeof VARIANTS
  size?: 'sm' | 'md'
}

export function IconButton({ icon: Icon, label, keys, variant = 'ghost', size = 'md', ...props }: IconProps) {
  return (
    <Tooltip label={label} keys={keys}>
      <button
        type="button"
        aria-label={label}
        {...props}
        className={cx(
          BASE,
          VARIANTS[variant],
          size === 'sm' ? 'size-7 touch:size-11' : 'size-8 touch:size-11',
          props.className,
        )}
      >
        <Icon aria-hidden className={cx(size === 'sm' && 'size-[15px]')} />
      </button>
    </Tooltip>
  )
}
