import { Field, Select } from '../ui/Input'
import { useStrings } from './strings'

export function ZoneSelect({ zone, onChange }: { zone: string; onChange(zone: string): void }) {
  const t = useStrings()
  return (
    <Field label={t.zone} hint={t.zoneHint}>
      <Select value={zone} onChange={(event) => onChange(event.target.value)}>
        {[...new Set(['UTC', zone, ...Intl.supportedValuesOf('timeZone')])].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
    </Field>
  )
}
