import { Check, type LucideIcon } from 'lucide-react'
import { DropdownMenu as Base, Portal } from 'radix-ui'
import { type ReactElement, type ReactNode, useEffect, useRef, useState } from 'react'
import { cx } from './cx'
import { onLongPress, type Point } from './longPress'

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
  /** Selects what lies around the trigger and opens the menu on a long press. */
  pressOn?: string
  children: ReactNode
}

const EDGE = 8

/** A menu stays off the notch and the home indicator. */
function edges() {
  const style = getComputedStyle(document.documentElement)
  const edge = (side: string) => EDGE + (Number.parseFloat(style.getPropertyValue(`--safe-${side}`)) || 0)
  return { top: edge('top'), right: edge('right'), bottom: edge('bottom'), left: edge('left') }
}

function Content(props: Pick<Props, 'align' | 'side' | 'children'>) {
  return (
    <Base.Content
      {...props}
      sideOffset={4}
      collisionPadding={edges()}
      // An item may have moved the focus on purpose, into a dialog or the composer.
      onCloseAutoFocus={(event) => document.activeElement === document.body || event.preventDefault()}
      className="z-50 max-h-(--radix-dropdown-menu-content-available-height) min-w-52 max-w-[min(22rem,100vw-1rem)] animate-appear overflow-y-auto rounded-xl border bg-raised p-1 shadow-pop outline-none"
    />
  )
}

export function Menu({ trigger, align = 'start', side, pressOn, children, ...control }: Props) {
  const button = useRef<HTMLButtonElement>(null)
  const tapped = useRef(false)
  const [shown, setShown] = useState(false)
  const { open = shown, onOpenChange: setOpen = setShown } = control
  const [finger, setFinger] = useState<Point>()
  useEffect(() => {
    const around = pressOn && button.current?.closest<HTMLElement>(pressOn)
    if (around) return onLongPress(around, setFinger)
  }, [pressOn])

  return (
    <>
      <Base.Root modal={false} open={open} onOpenChange={setOpen}>
        <Base.Trigger
          ref={button}
          asChild
          // A finger that comes down on the trigger may be about to scroll, so it opens the menu only by a tap.
          onPointerDown={(event) => {
            tapped.current = event.pointerType !== 'mouse'
            if (tapped.current) event.preventDefault()
          }}
          onClick={() => tapped.current && setOpen(!open)}
        >
          {trigger}
        </Base.Trigger>
        {open && (
          <Base.Portal>
            <Content align={align} side={side}>
              {children}
            </Content>
          </Base.Portal>
        )}
      </Base.Root>
      {/* It opens at the finger, since the trigger of a long message may be far off the screen. */}
      {finger && (
        <Base.Root modal={false} open onOpenChange={() => setFinger(undefined)}>
          <Portal.Root>
            <Base.Trigger
              aria-label={button.current?.ariaLabel ?? undefined}
              tabIndex={-1}
              style={{ left: finger.x, top: finger.y }}
              className="fixed size-0 min-h-0"
            />
            <Content>{children}</Content>
          </Portal.Root>
        </Base.Root>
      )}
    </>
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
        'flex cursor-pointer select-none items-center gap-2.5 rounded-lg px-2.5 py-1.5 outline-none data-highlighted:bg-hover data-disabled:opacity-45',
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
