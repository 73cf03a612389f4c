import { useMemo } from 'react'
import type { Timing } from '../api.generated'
import { dateFormat } from '../i18n/dates'
import { language } from '../i18n/language'
import { useLive } from '../sync/live'
import { clockAt, ruleOf } from './rule'
import { useStrings } from './strings'
import { deviceZone } from './zone'

const DAY_MS = 86_400_000
/** The first Sunday of 1970. */
const SUNDAY = 3 * DAY_MS

export const WEEK = [1, 2, 3, 4, 5, 6, 0]

/** Times and timings in words. */
export function useWords() {
  const t = useStrings()
  const locale = useLive(language)
  const zone = useMemo(deviceZone, [])
  const format = (ms: number, options: Intl.DateTimeFormatOptions) => dateFormat(locale, options).format(ms)
  const weekday = (day: number, length: 'short' | 'long' = 'short') =>
    format(SUNDAY + day * DAY_MS, { weekday: length, timeZone: 'UTC' })

  /** By this device's clock, as in "tomorrow at 9:00 AM". */
  function moment(seconds: number) {
    const [then = '', today = ''] = [seconds, Date.now() / 1000].map((it) => clockAt(it, zone).date)
    const days = (Date.parse(then) - Date.parse(today)) / DAY_MS
    const year = then.slice(0, 4) === today.slice(0, 4) ? undefined : 'numeric'
    const day =
      Math.abs(days) <= 1
        ? new Intl.RelativeTimeFormat(locale, { numeric: 'auto' }).format(days, 'day')
        : format(seconds * 1000, { weekday: 'short', day: 'numeric', month: 'short', year })
    return t.dayAt(day, format(seconds * 1000, { timeStyle: 'short' }))
  }

  function timing(given: Timing | null) {
    if (!given) return t.whenCalled
    if (!given.cron) return t.repeats.once
    const { repeat, time, days, day } = ruleOf({ ...given, zone: 'UTC' }, 0)
    const names = WEEK.filter((it) => days.includes(it)).map((it) => weekday(it, t.weekdayLength))
    const clock = format(Date.parse(`1970-01-01T${time}Z`), { timeStyle: 'short', timeZone: 'UTC' })
    const often =
      repeat === 'weekly'
        ? t.onDays(new Intl.ListFormat(locale).format(names))
        : repeat === 'monthly'
          ? t.onDay(day)
          : t.repeats[repeat]
    if (repeat === 'hourly') return often
    const words = repeat === 'custom' ? t.byCron(given.cron) : t.dayAt(often, clock)
    return given.zone === zone ? words : `${words} (${given.zone})`
  }
  return { weekday, moment, timing }
}
