import { useStrings } from './strings'

/** A person at the head of a row. */
export function Named({ name, own, text }: { name: string; own: boolean; text: string }) {
  const t = useStrings()
  return (
    <div className="flex items-center gap-3">
      <span
        aria-hidden
        className="grid size-8 shrink-0 place-items-center rounded-full bg-accent-soft font-semibold text-accent uppercase"
      >
        {[...name][0]}
      </span>
      <div className="min-w-0">
        {name}
        {own && <span className="font-normal text-faint"> {t.you}</span>}
        <div className="font-normal text-faint text-xs">{text}</div>
      </div>
    </div>
  )
}
