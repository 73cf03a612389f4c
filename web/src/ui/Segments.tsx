import { useId } from 'react'

interface Props<T extends string> {
  label: string
  options: Record<T, string>
  value: T
  onChange(value: T): void
}

/** One of a few choices, all in view. */
export function Segments<T extends string>({ label, options, value, onChange }: Props<T>) {
  const name = useId()
  return (
    <div role="radiogroup" aria-label={label} className="flex gap-0.5 rounded-[10px] bg-hover p-0.5">
      {(Object.keys(options) as T[]).map((option) => (
        <label
          key={option}
          className="relative grid h-7 touch:min-w-11 flex-auto place-items-center whitespace-nowrap rounded-lg px-2.5 font-medium text-muted outline-accent has-checked:bg-raised has-checked:text-ink has-checked:shadow-card has-focus-visible:outline-2 dark:has-checked:bg-active"
        >
          <input
            type="radio"
            name={name}
            checked={option === value}
            onChange={() => onChange(option)}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
          />
          {options[option]}
        </label>
      ))}
    </div>
  )
}
