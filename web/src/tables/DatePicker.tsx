import { Calendar } from 'lucide-react'
import { useStrings } from './strings'

/** The platform's own picker, behind an icon. */
export function DatePicker({
  timed,
  text,
  onPick,
}: {
  timed: boolean
  text: string
  onPick(text: string): void
}) {
  const t = useStrings()
  const pattern = timed ? /^\d{4}-\d\d-\d\d \d\d:\d\d/ : /^\d{4}-\d\d-\d\d/
  return (
    <span className="absolute inset-y-0 right-0 grid w-8 place-items-center text-muted">
      <Calendar aria-hidden />
      <input
        type={timed ? 'datetime-local' : 'date'}
        aria-label={t.pickDate}
        tabIndex={-1}
        value={pattern.exec(text)?.[0].replace(' ', 'T') ?? ''}
        onClick={(event) => event.currentTarget.showPicker()}
        onChange={(event) => onPick(event.target.value.replace('T', ' '))}
        className="absolute inset-0 size-full min-w-0 cursor-pointer opacity-0"
      />
    </span>
  )
}
