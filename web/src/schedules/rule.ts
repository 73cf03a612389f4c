import type { Timing } from '../api.generated'
import { dateFormat } from '../i18n/dates'

export type Repeat = 'once' | 'hourly' | 'daily' | 'weekdays' | 'weekly' | 'monthly' | 'custom'

/** A timing, as the form holds it and words describe it. */
export interface Rule {
  repeat: Repeat
  date: string
  time: string
  /** Sunday is 0. */
  days: number[]
  /** Of the month. `L` is its last. */
  day: string
  cron: string
  zone: string
}

const DAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT']

/** A moment's date and time in a zone, as date and time fields spell them. */
export function clockAt(seconds: number, timeZone: string) {
  const format = dateFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' })
  const [date = '', time = ''] = format.format(seconds * 1000).split(' ')
  return { date, time }
}

function daysIn(field: string): number[] | undefined {
  const days = new Set<number>()
  for (const term of field.replace(/[A-Z]{3}/g, (name) => `${DAYS.indexOf(name)}`).split(',')) {
    const [, first, last = first] = /^([0-7])(?:-([0-7]))?$/.exec(term) ?? []
    if (!first) return
    for (let day = Number(first); day <= Number(last); day++) days.add(day % 7)
  }
  return [...days].sort()
}

export function ruleOf({ at, cron, zone }: Timing, now: number): Rule {
  const { date, time } = clockAt(at ?? now + 86_400, zone)
  const rule: Rule = { repeat: 'once', date, time: '09:00', days: [1], day: '1', cron: cron ?? '', zone }
  if (!cron) return at ? { ...rule, time } : rule
  if (cron === '0 * * * *') return { ...rule, repeat: 'hourly' }
  const [, minute, hour, day, week] = /^(\d\d?) (\d\d?) (\*|L|[1-9]|1\d|2[0-8]) \* (\S+)$/.exec(cron) ?? []
  const days = week === '*' ? [] : daysIn(week ?? '')
  if (!minute || !hour || !day || !days || (day !== '*' && days.length)) return { ...rule, repeat: 'custom' }
  rule.time = `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`
  if (day !== '*') return { ...rule, repeat: 'monthly', day }
  if (days.length % 7 === 0) return { ...rule, repeat: 'daily' }
  return { ...rule, repeat: days.join('') === '12345' ? 'weekdays' : 'weekly', days }
}

/** What a command says of its times, once the rule is complete. */
export function timesOf({ repeat, date, time, days, day, cron, zone }: Rule) {
  const clock = time.split(':').map(Number).reverse().join(' ')
  if (repeat === 'once') return date && time ? { at: `${date}T${time}`, zone } : undefined
  const expression = {
    hourly: '0 * * * *',
    daily: time && `${clock} * * *`,
    weekdays: time && `${clock} * * 1-5`,
    weekly: time && days.length > 0 && `${clock} * * ${days.toSorted().join(',')}`,
    monthly: time && `${clock} ${day} * *`,
    custom: cron.trim(),
  }[repeat]
  return expression ? { cron: expression, zone } : undefined
}
