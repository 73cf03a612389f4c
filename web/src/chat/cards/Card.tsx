import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

/** The frame of something that waits for a person. */
export function Card({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon
  title: string
  children: ReactNode
}) {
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
