import { X } from 'lucide-react'
import { Dialog as Base } from 'radix-ui'
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { useCommon } from '../i18n/common'
import { Button } from './Button'
import { cx } from './cx'
import { Input } from './Input'
import { isComposing } from './Listbox'

interface ModalProps {
  label: string
  className: string
  /** The focus starts on the panel itself, for one that has no field to begin with. */
  focusPanel?: boolean
  onKeyDown?(event: KeyboardEvent): void
  onClose(): void
  children: ReactNode
}

/** A modal layer that is open while it is rendered. `className` places the panel. */
export function Modal(props: ModalProps) {
  const [opener] = useState(document.activeElement)
  // Going back changes the page underneath.
  const close = useEffectEvent(() => props.onClose())
  useEffect(() => {
    const life = new AbortController()
    addEventListener('popstate', () => close(), { signal: life.signal })
    return () => life.abort()
  }, [])
  return (
    <Base.Root open onOpenChange={props.onClose}>
      <Base.Portal>
        <Base.Overlay className="fixed inset-0 z-40 animate-appear bg-black/35 dark:bg-black/60" />
        <Base.Content
          aria-describedby={undefined}
          className={cx('fixed z-40 shadow-pop outline-none', props.className)}
          onKeyDown={props.onKeyDown}
          onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
          onOpenAutoFocus={(event) => {
            if (!props.focusPanel || !(event.target instanceof HTMLElement)) return
            event.preventDefault()
            event.target.focus()
          }}
          onCloseAutoFocus={() => {
            if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus()
          }}
        >
          <Base.Title hidden>{props.label}</Base.Title>
          {props.children}
        </Base.Content>
      </Base.Portal>
    </Base.Root>
  )
}

/** Lies within the safe area and above the keyboard, with a gap that shrinks where room is short. */
export const PANEL =
  'inset-x-3 [--gap:calc(10*var(--vh))] short:[--gap:0.5rem] max-md:[--gap:calc(3*var(--vh))] top-[calc(var(--view-top)+var(--safe-top)+var(--gap))] mx-auto flex max-h-[calc(100*var(--vh)-var(--safe-top)-var(--safe-bottom)-2*var(--gap))] animate-appear flex-col rounded-xl border bg-raised'

interface Props {
  title: string
  description?: ReactNode
  wide?: boolean
  focusPanel?: boolean
  onClose(): void
  children?: ReactNode
}

export function Dialog({ title, description, wide, focusPanel, onClose, children }: Props) {
  const t = useCommon()
  return (
    <Modal
      label={title}
      focusPanel={focusPanel}
      onClose={onClose}
      className={cx(PANEL, wide ? 'max-w-2xl' : 'max-w-md')}
    >
      <h2 className="shrink-0 break-words pt-5 pr-13 pb-1.5 pl-5 font-semibold text-lg">{title}</h2>
      <div className="grid scroll-pb-16 short:scroll-pb-0 grid-cols-1 gap-4 overflow-y-auto p-5 pt-2.5">
        {description && <p className="-mt-2.5 break-words text-muted">{description}</p>}
        {children}
      </div>
      <Button
        variant="ghost"
        icon={X}
        aria-label={t.close}
        onClick={onClose}
        className="absolute top-4 touch:top-2.5 right-3 touch:right-2 px-2!"
      />
    </Modal>
  )
}

/** They stay in view while a long dialog scrolls, where there is room. */
export function DialogActions({ children }: { children: ReactNode }) {
  return (
    <div className="in-[[role=dialog]]:sticky short:static! -bottom-5 -mx-1 -my-3 flex flex-wrap justify-end gap-2 bg-raised px-1 py-3">
      {children}
    </div>
  )
}

/** The end of a dialog's form. `children` name the action. */
export function FormActions(props: {
  busy?: boolean
  disabled?: boolean
  onClose(): void
  children: ReactNode
}) {
  const t = useCommon()
  return (
    <DialogActions>
      <Button onClick={props.onClose}>{t.cancel}</Button>
      <Button type="submit" variant="primary" busy={props.busy} disabled={props.disabled}>
        {props.children}
      </Button>
    </DialogActions>
  )
}

/** Asks before something that cannot be undone. */
export function Confirm({ action, onConfirm, ...props }: Props & { action: string; onConfirm(): void }) {
  const t = useCommon()
  return (
    <Dialog {...props}>
      {props.children}
      <DialogActions>
        <Button onClick={props.onClose}>{t.cancel}</Button>
        <Button
          variant="danger"
          onClick={() => {
            props.onClose()
            onConfirm()
          }}
        >
          {action}
        </Button>
      </DialogActions>
    </Dialog>
  )
}

interface NameProps extends Props {
  action: string
  initial?: string
  maxLength?: number
  onSubmit(name: string): void
}

/** Asks for one line of text. */
export function NameDialog({ action, initial = '', maxLength = 200, onSubmit, ...props }: NameProps) {
  const t = useCommon()
  const [name, setName] = useState(initial)
  return (
    <Dialog {...props}>
      <form
        className="grid gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          props.onClose()
          onSubmit(name.trim())
        }}
      >
        <Input
          aria-label={t.name}
          placeholder={t.name}
          value={name}
          maxLength={maxLength}
          onChange={(e) => setName(e.target.value)}
        />
        <FormActions disabled={!name.trim()} onClose={props.onClose}>
          {action}
        </FormActions>
      </form>
    </Dialog>
  )
}
