/** Values as they are stored, shown and typed. The stored forms are those of `server/plait/tables/values.py`. */

import type { Language } from '../i18n/language'
import type { Column } from './model'
import { clockAt, withOffset } from './zones'

const NUMBER = /^-?(0|[1-9]\d{0,17})(\.\d{1,18})?$/
const DAY = /^[1-9]\d{3}-\d\d-\d\d$/
const INSTANT = /^(.{10})T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$/

/** `Date.parse` alone takes 30 February for a day in March. */
const isDay = (text = '') => DAY.test(text) && new Date(text).getUTCDate() === Number(text.slice(8))

export function fits({ type, options }: Column, value: string, people: readonly string[]): boolean {
  if (!value || type === 'text') return true
  if (type === 'number') return NUMBER.test(value)
  if (type === 'date') return isDay(value)
  if (type === 'datetime') return isDay(INSTANT.exec(value)?.[1])
  if (type === 'checkbox') return value === 'true' || value === 'false'
  return (type === 'choice' ? options : people).includes(value)
}

const formats = new Map<string, Intl.NumberFormat | Intl.DateTimeFormat>()

function format<T extends Intl.NumberFormat | Intl.DateTimeFormat>(key: string, make: () => T): T {
  if (!formats.has(key)) formats.set(key, make())
  return formats.get(key) as T
}

/** For a value that fits. */
export function shown({ type, unit, zone }: Column, value: string, language: Language): string {
  if (value && type === 'number') {
    const digits = value.split('.')[1]?.length ?? 0
    // A whole number of four digits is often a year.
    const useGrouping = digits > 0 || 'min2'
    const make = () => new Intl.NumberFormat(language, { minimumFractionDigits: digits, useGrouping })
    // Given as text, it is not rounded to a float.
    const text = format(`${language} ${digits}`, make).format(value as `${number}`)
    return unit === '%' ? `${text}%` : unit ? `${text} ${unit}` : text
  }
  if (!value || (type !== 'date' && type !== 'datetime')) return value
  const options = type === 'date' ? { timeZone: 'UTC' } : ({ timeZone: zone, timeStyle: 'short' } as const)
  const make = () => new Intl.DateTimeFormat(language, { dateStyle: 'medium', ...options })
  return format(`${language} ${type} ${zone}`, make).format(Date.parse(value))
}

/** What an editor starts with, and what is copied. */
export function editable(column: Column, value: string): string {
  const isInstant = value && column.type === 'datetime' && fits(column, value, [])
  return isInstant ? clockAt(Date.parse(value), column.zone).replace('T', ' ').replace(/:00$/, '') : value
}

/** With a decimal point or the day first, and with a decimal comma or the month first. */
type Readings = [string | undefined, string | undefined]

const CODES: Record<string, RegExp> = { '€': /eur/i, $: /usd/i, '£': /gbp/i, '₽': /rub|руб\.?|р\./i }

function numberReadings({ unit }: Column, text: string): Readings {
  const plain = text
    .replace(unit, '')
    .replace(Object.hasOwn(CODES, unit) ? (CODES[unit] ?? '') : '', '')
    .replace(/[\s'’]/g, '')
    .replace('−', '-')
    .replace(/^\+/, '')
    .replace(/^\((.+)\)$/, '-$1')
  const read = (pattern: RegExp) => {
    const [, sign, whole, decimals] = pattern.exec(plain) ?? []
    const stored = `${sign}${whole?.replace(/\D/g, '') || '0'}${decimals ? `.${decimals}` : ''}`
    return (whole || decimals) && NUMBER.test(stored) ? stored : undefined
  }
  return [
    read(/^(-?)(\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/),
    read(/^(-?)(\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$/),
  ]
}

const MONTHS = [
  'jan feb mar apr may jun jul aug sep oct nov dec',
  'янв фев мар апр мая июн июл авг сен окт ноя дек',
]
const TIME = /[t,]? ?(\d\d?):(\d\d)(?::(\d\d))? ?([ap]m)?$/

function dateReadings({ type, zone }: Column, typed: string): Readings {
  const text = typed.toLowerCase().replace(/\s+/g, ' ')
  const [time = '', hour = '0', minute = '00', second = '00', half] = TIME.exec(text) ?? []
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour)
  const parts = text
    .slice(0, text.length - time.length)
    .replace(/ ?г\.?,?$/, '')
    .split(/[-/., ]+/)
  const two = (part: string | number) => String(part).padStart(2, '0')
  const at = (year = '', month: string | number = '', day = '') => {
    const date = `${year}-${two(month)}-${two(day)}`
    const clock = `${date}T${two(hours)}:${minute}:${second}`
    if (parts.length !== 3 || !isDay(date) || !INSTANT.test(`${clock}Z`)) return
    return type === 'datetime' ? withOffset(clock, zone) : clock.endsWith('00:00:00') ? date : undefined
  }
  const month = (name = '') =>
    Math.max(...MONTHS.map((names) => names.split(' ').indexOf(name.slice(0, 3)))) + 1
  const [a, b, c] = parts
  const only = at(a, b, c) ?? at(c, month(b), a) ?? at(c, month(a), b)
  return only ? [only, only] : [at(c, b, a), at(c, a, b)]
}

const TICKS = new Map([
  ...['true', 'yes', 'y', '1', 'x', '✓', 'да', 'истина'].map((word) => [word, 'true'] as const),
  ...['false', 'no', 'n', '0', 'нет', 'ложь'].map((word) => [word, 'false'] as const),
])

function readings(column: Column, text: string, people: readonly string[]): Readings {
  const { type, options } = column
  if (type === 'number') return numberReadings(column, text)
  if (fits(column, text, people)) return [text, text]
  if (type === 'date' || type === 'datetime') return dateReadings(column, text)
  const lower = text.toLowerCase()
  const labels = type === 'choice' ? options : people
  const found = type === 'checkbox' ? TICKS.get(lower) : labels.find((label) => label.toLowerCase() === lower)
  return [found, found]
}

/**
 * One column's texts as stored. Where one has two readings, the others decide or, for typing, the language does.
 * Failing that it stays as it is, and is flagged.
 */
export function stored(
  column: Column,
  texts: string[],
  people: readonly string[],
  typedIn?: Language,
): string[] {
  if (column.type === 'text') return texts
  const all = texts.map((text) => readings(column, text.trim(), people))
  const proven = new Set(
    all.filter(([first, second]) => !first !== !second).map(([first]) => (first ? 0 : 1)),
  )
  return all.map(([first, second], index) => {
    const text = texts[index]?.trim() ?? ''
    if (!first || !second || first === second) return first ?? second ?? text
    if (proven.size === 1) return proven.has(0) ? first : second
    if (column.type === 'number')
      return text.includes('.') || typedIn === 'en' ? first : typedIn ? second : text
    return typedIn === 'ru' && text.includes('.') ? first : text
  })
}
