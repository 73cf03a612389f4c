import { Tooltip as Base } from 'radix-ui'
import type { ReactElement, ReactNode } from 'react'

export const TooltipProvider = Base.Provider

export function Tooltip({
  label,
  keys,
  children,
}: {
  label: ReactNode
  keys?: string
  children: ReactElement
}) {
  return (
    <Base.Root disableHoverableContent>
      {/* Focus that comes back from a menu or dialog after a click raises no tooltip. */}
      <Base.Trigger
        asChild
        onFocus={(event) => event.target.matches(':focus-visible') || event.preventDefault()}
      >
        {children}
      </Base.Trigger>
      <Base.Portal>
        <Base.Content
          sideOffset={6}
          collisionPadding={8}
          className="z-60 max-w-72 animate-appear rounded-md bg-ink px-2 py-1 text-page text-xs"
        >
          {label}
          {keys && <span className="ml-2 opacity-70">{keys}</span>}
        </Base.Content>
      </Base.Portal>
    </Base.Root>
  )
}
