import { useEffect, useState } from 'react'
import { type ApiError, api } from '../sync/api'
import { Field, Input, Select } from '../ui/Input'
import { type Repeat, type Rule, timesOf } from './rule'
import { useStrings } from './strings'
import { useWords, WEEK } from './words'

const TYPING_MS = 200
const DAYS_OF_EVERY_MONTH = Array.from({ length: 28 }, (_, index) => `${index + 1}`)

/** The next times, or why there are none, as the server reads a rule. Offline it is neither. */
export function usePreview(rule: Rule | undefined): { times?: number[]; problem?: string } {
  const asked = JSON.stringify(rule && timesOf(rule))
  const [answer, setAnswer] = useState<{ asked: string; times?: number[]; problem?: string }>()
  useEffect(() => {
    if (!asked) return
    let current = true
    const ask = () =>
      api<number[]>('POST', '/api/schedule-times', JSON.parse(asked)).then(
        (times) => current && setAnswer({ asked, times }),
        ({ status, message }: ApiError) =>
          current && status === 400 && setAnswer({ asked, problem: message }),
      )
    const timer = setTimeout(ask, TYPING_MS)
    return () => {
      current = false
      clearTimeout(timer)
    }
  }, [asked])
  return answer && answer.asked === asked ? answer : {}
}

export function TimingFields({ rule, onChange }: { rule: Rule; onChange(rule: Rule): void }) {
  const t = useStrings()
  const words = useWords()
  const [zones] = useState(() => [...new Set([rule.zone, 'UTC', ...Intl.supportedValuesOf('timeZone')])])
  const { repeat, days } = rule
  const bound = (name: 'date' | 'time' | 'day' | 'cron' | 'zone') => ({
    value: rule[name],
    required: true,
    onChange: (event: { target: { value: string } }) => onChange({ ...rule, [name]: event.target.value }),
  })
  return (
    <div className="grid grid-cols-2 gap-3 *:min-w-0 *:grid-cols-1">
      <Field label={t.repeat}>
        <Select
          value={repeat}
          onChange={(event) =>
            onChange({
              ...rule,
              repeat: event.target.value as Repeat,
              cron: timesOf(rule)?.cron ?? rule.cron,
            })
          }
        >
          {Object.entries(t.repeats).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label={t.zone}>
        <Select {...bound('zone')}>
          {zones.map((zone) => (
            <option key={zone}>{zone}</option>
          ))}
        </Select>
      </Field>
      {repeat === 'weekly' && (
        <fieldset aria-label={t.days} className="col-span-2 flex gap-1">
          {WEEK.map((day) => (
            <label
              key={day}
              className="relative grid h-9 touch:h-10 flex-1 place-items-center rounded-lg border border-line-strong outline-accent has-checked:border-accent has-checked:bg-accent-soft has-checked:font-medium has-checked:text-accent has-focus-visible:outline-2"
            >
              <input
                type="checkbox"
                checked={days.includes(day)}
                onChange={({ target }) =>
                  onChange({
                    ...rule,
                    days: target.checked ? [...days, day] : days.filter((it) => it !== day),
                  })
                }
                className="absolute inset-0 size-full cursor-pointer opacity-0"
              />
              {words.weekday(day)}
            </label>
          ))}
        </fieldset>
      )}
      {repeat === 'once' && (
        <Field label={t.date}>
          <Input type="date" className="min-w-0" {...bound('date')} />
        </Field>
      )}
      {repeat === 'monthly' && (
        <Field label={t.day}>
          <Select {...bound('day')}>
            {DAYS_OF_EVERY_MONTH.map((day) => (
              <option key={day}>{day}</option>
            ))}
            <option value="L">{t.lastDay}</option>
          </Select>
        </Field>
      )}
      {repeat === 'custom' ? (
        <div className="col-span-2">
          <Field label={t.cron} hint={t.cronHint}>
            <Input className="font-mono" placeholder="*/30 9-17 * * 1-5" maxLength={200} {...bound('cron')} />
          </Field>
        </div>
      ) : (
        repeat !== 'hourly' && (
          <Field label={t.time}>
            <Input type="time" className="min-w-0" {...bound('time')} />
          </Field>
        )
      )}
    </div>
  )
}
