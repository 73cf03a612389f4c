import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { useAwaited, useScope } from '../context'
import { useStrings } from './strings'

interface Props {
  icon: LucideIcon
  title: string
  children: ReactNode
}

/** The frame of something that waits for a person. */
export function Card({ icon: Icon, title, children }: Props) {
  return (
    <section
      aria-label={title}
      className="grid grid-cols-1 gap-3 rounded-xl border border-line-strong bg-raised p-4 shadow-card"
    >
      <h3 className="flex gap-2 font-medium">
        <Icon aria-hidden className="mt-0.5 text-accent" />
        {title}
      </h3>
      {children}
    </section>
  )
}

interface FormProps extends Props {
  /** The call that the card stands for. */
  message: string
  part: number
  buttons: ReactNode
  onSubmit(): void
}

/** A card that an editor fills in. It is locked while their answer is on its way. */
export function CardForm({ message, part, buttons, onSubmit, children, ...card }: FormProps) {
  const t = useStrings()
  const { canEdit } = useScope()
  const awaited = useAwaited((sent) => 'part' in sent && sent.message_id === message && sent.part === part)
  return (
    <Card {...card}>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          onSubmit()
        }}
      >
        <fieldset disabled={!canEdit || awaited} className="wrap-anywhere grid min-w-0 grid-cols-1 gap-4">
          {children}
          <div className="flex flex-wrap items-center gap-2">
            {buttons}
            <p className="ml-auto text-faint text-xs">{awaited ? t.sending : !canEdit && t.editorsOnly}</p>
          </div>
        </fieldset>
      </form>
    </Card>
  )
}
