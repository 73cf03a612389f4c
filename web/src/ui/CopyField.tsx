import type { ComponentProps } from 'react'
import { CopyButton } from './CopyButton'
import { Input } from './Input'

type Props = ComponentProps<'input'> & { value: string; label: string; action: string }

/** A link or a token to take away. `action` names the button that copies it. */
export function CopyField({ label, action, ...props }: Props) {
  return (
    <div className="flex items-center gap-1.5">
      <Input readOnly aria-label={label} onFocus={(event) => event.target.select()} {...props} />
      <CopyButton text={props.value} label={action} />
    </div>
  )
}
