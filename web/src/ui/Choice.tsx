import type { ReactNode } from 'react'

interface Props {
  checked: boolean
  /** Of the choices that share a group, only one can be made. */
  group?: string
  onChange(checked: boolean): void
  children: ReactNode
}

/** A checkbox or a radio button in a frame, all of which can be pressed. */
export function Choice({ checked, group, onChange, children }: Props) {
  return (
    <label className="flex cursor-pointer gap-2.5 rounded-lg border px-3 py-2 touch:py-3 hover:bg-hover has-checked:border-accent has-checked:bg-accent-soft">
      <input
        type={group ? 'radio' : 'checkbox'}
        name={group}
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
        className="mt-0.5 size-4 shrink-0 accent-accent"
      />
      {children}
    </label>
  )
}
