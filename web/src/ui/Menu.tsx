import { Check, type LucideIcon } from 'lucide-react'
import { DropdownMenu as Base } from 'radix-ui'
import type { ReactElement, ReactNode } from 'react'
import { cx } from './cx'

/** Holds a row's menu, which takes room only while the row (a `group`) is pointed at or has the focus. */
export const ROW_MENU =
  'flex touch:w-auto w-0 overflow-hidden group-focus-within:w-auto group-hover:w-auto has-aria-expanded:w-auto *:-outline-offset-2!'

interface Props {
  trigger: ReactElement
  align?: 'start' | 'end'
  side?: 'top' | 'bottom'
  /** For a menu that can also be opened by other means than its trigger. */
  open?: boolean
  onOpenChange?(open: boolean): void
  children: ReactNode
}

export function Menu({ trigger, align = 'start', side, children, ...control }: Props) {
  return (
    <Base.Root modal={false} {...control}>
      <Base.Trigger asChild>{trigger}</Base.Trigger>
      <Base.Portal>
        <Base.Content
          align={align}
          side={side}
          sideOffset={4}
          collisionPadding={8}
          // An item may have moved the focus on purpose, into a dialog or the composer.
          onCloseAutoFocus={(event) => document.activeElement === document.body || event.preventDefault()}
          className="z-50 max-h-(--radix-dropdown-menu-content-available-height) min-w-52 max-w-[min(22rem,100vw-1rem)] animate-appear overflow-y-auto rounded-xl border bg-raised p-1 shadow-pop outline-none"
        >
          {children}
        </Base.Content>
      </Base.Portal>
    </Base.Root>
  )
}

interface ItemProps {
  icon?: LucideIcon
  /** A second line. */
  hint?: string
  /** Makes the item one of a set of choices. */
  checked?: boolean
  danger?: boolean
  disabled?: boolean
  onSelect(): void
  children: ReactNode
}

export function MenuItem({ icon: Icon, hint, checked, danger, children, ...props }: ItemProps) {
  return (
    <Base.Item
      {...props}
      {...(checked !== undefined && { role: 'menuitemradio', 'aria-checked': checked })}
      className={cx(
        'flex cursor-pointer select-none items-center gap-2.5 rounded-lg px-2.5 py-1.5 touch:py-2.5 outline-none data-highlighted:bg-hover data-disabled:opacity-45',
        danger && 'text-danger',
      )}
    >
      {Icon && <Icon aria-hidden className={cx(!danger && 'text-muted')} />}
      <span className="min-w-0 flex-1">
        <span className="block truncate">{children}</span>
        {hint && <span className="block text-faint text-xs">{hint}</span>}
      </span>
      {checked && <Check aria-hidden className="text-accent" />}
    </Base.Item>
  )
}

export function MenuLabel({ children }: { children: ReactNode }) {
  return <Base.Label className="px-2.5 pt-1.5 pb-1 font-medium text-faint text-xs">{children}</Base.Label>
}

export function MenuSeparator() {
  return <Base.Separator className="-mx-1 my-1 h-px bg-line" />
}
