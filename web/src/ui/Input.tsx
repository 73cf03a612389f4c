import { ChevronDown } from 'lucide-react'
import { type ComponentProps, type ReactNode, useImperativeHandle, useRef } from 'react'
import { cx } from './cx'
import { useFitted } from './useFitted'

const CONTROL =
  'w-full rounded-lg border border-line-strong bg-raised px-3 text-ink outline-none transition-shadow focus:border-accent focus:ring-3 focus:ring-accent-soft disabled:opacity-55 aria-invalid:border-danger'

export function Input(props: ComponentProps<'input'>) {
  return <input {...props} className={cx(CONTROL, 'h-9 touch:min-h-11', props.className)} />
}

/** Grows with its text. */
export function Textarea({ ref, ...props }: ComponentProps<'textarea'>) {
  const field = useRef<HTMLTextAreaElement>(null)
  useImperativeHandle(ref, () => field.current as HTMLTextAreaElement)
  useFitted(field, props.value)
  return (
    <textarea
      ref={field}
      {...props}
      className={cx(CONTROL, 'resize-none py-2 touch:py-3', props.className)}
    />
  )
}

/** The platform's own list; give it `<option>` children. */
export function Select({ className, ...props }: ComponentProps<'select'>) {
  return (
    <span className={cx('relative block', className)}>
      <select {...props} className={cx(CONTROL, 'h-9 touch:min-h-11 appearance-none truncate pr-8')} />
      <ChevronDown
        aria-hidden
        className="pointer-events-none absolute inset-y-0 right-2.5 my-auto text-faint"
      />
    </span>
  )
}

export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }) {
  return (
    <div className="grid content-start gap-1.5">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label className="grid gap-1.5">
        <span className="font-medium">{label}</span>
        {children}
      </label>
      {hint && <p className="text-faint text-xs">{hint}</p>}
    </div>
  )
}
