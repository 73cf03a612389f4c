import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

interface Props {
  icon: LucideIcon
  title: string
  text?: ReactNode
  /** Buttons that lead on from here. */
  children?: ReactNode
}

/** The empty, offline or error state of a whole pane. */
export function Empty({ icon: Icon, title, text, children }: Props) {
  return (
    <div className="flex h-full flex-1 flex-col items-center justify-center gap-1.5 px-6 py-10 text-center">
      <span className="mb-2 grid size-11 place-items-center rounded-xl border bg-sunken text-muted">
        <Icon aria-hidden className="size-5" />
      </span>
      <h2 className="font-semibold text-base">{title}</h2>
      {text && <p className="max-w-sm text-balance text-muted">{text}</p>}
      {children && <div className="mt-3 flex flex-wrap justify-center gap-2">{children}</div>}
    </div>
  )
}
