import { Eye, EyeOff } from 'lucide-react'
import { useState } from 'react'
import { Button } from '../ui/Button'
import { Field, Input } from '../ui/Input'
import { useStrings } from './strings'

export function PasswordField({ label, name, fresh }: { label: string; name: string; fresh?: boolean }) {
  const t = useStrings()
  const [shown, setShown] = useState(false)
  return (
    <div className="relative">
      <Field label={label} hint={fresh && t.passwordHint}>
        <Input
          name={name}
          type={shown ? 'text' : 'password'}
          autoComplete={fresh ? 'new-password' : 'current-password'}
          autoCapitalize="none"
          spellCheck={false}
          minLength={fresh ? 8 : undefined}
          required
          className="pr-11"
        />
      </Field>
      <Button
        variant="ghost"
        size="sm"
        icon={shown ? EyeOff : Eye}
        aria-label={t.showPassword}
        aria-pressed={shown}
        onClick={() => setShown(!shown)}
        className="absolute top-7.5 touch:top-7 right-1 px-2!"
      />
    </div>
  )
}
