import { defineStrings, type Language } from './language'

function formats(locale: Language, [h, m, s]: string[], sizes: string[]) {
  const compact = new Intl.NumberFormat(locale, { notation: 'compact' })
  const money = new Intl.NumberFormat(locale, {
    style: 'currency',
    currency: 'USD',
    maximumSignificantDigits: 2,
  })
  const day = new Intl.DateTimeFormat(locale, { dateStyle: 'medium' })
  const moment = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short' })
  const size = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 })
  return {
    bytes(n: number) {
      const power = Math.min(3, Math.floor(Math.log2(n || 1) / 10))
      return `${size.format(n / 1024 ** power)} ${sizes[power]}`
    },
    compact: (n: number) => compact.format(n),
    money: (n: number) => money.format(n),
    /** Times are in seconds since 1970. */
    day: (time: number) => day.format(time * 1000),
    moment: (time: number) => moment.format(time * 1000),
    duration(seconds: number) {
      const whole = Math.max(0, Math.floor(seconds))
      const minutes = Math.floor(whole / 60)
      if (minutes >= 60) return `${Math.floor(minutes / 60)}${h} ${minutes % 60}${m}`
      return minutes ? `${minutes}${m} ${whole % 60}${s}` : `${whole}${s}`
    },
  }
}

export const useFormat = defineStrings(
  formats('en', ['h', 'm', 's'], ['B', 'KB', 'MB', 'GB']),
  formats('ru', [' ч', ' мин', ' с'], ['Б', 'КБ', 'МБ', 'ГБ']),
)
