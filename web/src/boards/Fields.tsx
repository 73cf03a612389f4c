import { useCommon } from '../i18n/common'
import { useFormat } from '../i18n/format'
import { Field, Input, Select } from '../ui/Input'
import { Segments } from '../ui/Segments'
import { useStrings } from './strings'
import type { Board } from './useBoards'

const DAYS = [1, 7, 30, 90]
const DAY = 86_400

export interface Terms {
  name: string
  audience: Board['audience']
  /** `kept` leaves a board's present expiry as it is. */
  expiry: 'never' | 'kept' | `${number}`
}

export const termsOf = (board: Board): Terms => ({
  name: board.name,
  audience: board.audience,
  expiry: board.expires === null ? 'never' : 'kept',
})

/** The terms as a command has them. */
export function settled({ name, audience, expiry }: Terms, board: Board | undefined, now: number) {
  const kept = expiry === 'kept' ? (board?.expires ?? null) : null
  return { name: name.trim(), audience, expires: Number(expiry) ? now + Number(expiry) * DAY : kept }
}

interface Props {
  terms: Terms
  board?: Board
  now: number
  onChange(terms: Terms): void
}

export function Fields({ terms, board, now, onChange }: Props) {
  const t = useStrings()
  const common = useCommon()
  const format = useFormat()
  return (
    <>
      <Field label={common.name}>
        <Input
          value={terms.name}
          maxLength={200}
          onChange={(event) => onChange({ ...terms, name: event.target.value })}
        />
      </Field>
      <div className="grid gap-1.5">
        <span className="font-medium">{t.audience}</span>
        <Segments
          label={t.audience}
          options={t.audiences}
          value={terms.audience}
          onChange={(audience) => onChange({ ...terms, audience })}
        />
        {board?.audience === 'link' && terms.audience === 'project' && (
          <p className="text-warning text-xs">{t.linkEnds}</p>
        )}
      </div>
      <Field label={t.expiry}>
        <Select
          value={terms.expiry}
          onChange={(event) => onChange({ ...terms, expiry: event.target.value as Terms['expiry'] })}
        >
          {board && board.expires !== null && (
            <option value="kept">{board.expires < now ? t.expired : format.moment(board.expires)}</option>
          )}
          <option value="never">{t.never}</option>
          {DAYS.map((days) => (
            <option key={days} value={days}>
              {t.inDays(days)}
            </option>
          ))}
        </Select>
      </Field>
    </>
  )
}
