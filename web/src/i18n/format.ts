import { dateFormat } from './dates'
import { defineStrings, type Language } from './language'

/** Making one takes milliseconds, and a start needs few of them. */
function onFirstUse(make: () => { format(n: number): string }) {
  let made: ReturnType<typeof make> | undefined
  return (n: number) => {
    made ??= make()
    return made.format(n)
  }
}

function formats(locale: Language, [h, m, s]: string[], sizes: string[]) {
  const number = (options: Intl.NumberFormatOptions) =>
    onFirstUse(() => new Intl.NumberFormat(locale, options))
  const date = (options: Intl.DateTimeFormatOptions) => (ms: number) => dateFormat(locale, options).format(ms)
  const compact = number({ notation: 'compact' })
  const dollars = number({ style: 'currency', currency: 'USD' })
  const cents = number({ style: 'currency', currency: 'USD', maximumSignificantDigits: 2 })
  const day = date({ dateStyle: 'medium' })
  const moment = date({ dateStyle: 'medium', timeStyle: 'short' })
  const momentThisYear = date({ month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' })
  const size = number({ maximumFractionDigits: 1 })
  return {
    bytes(n: number) {
      const power = Math.min(3, Math.floor(Math.log2(n || 1) / 10))
      return `${size(n / 1024 ** power)} ${sizes[power]}`
    },
    compact,
    money: (n: number) => (n < 0.095 ? cents : dollars)(n),
    /** Times are in seconds since 1970. */
    day: (time: number) => day(time * 1000),
    moment(time: number) {
      const thisYear = new Date(time * 1000).getFullYear() === new Date().getFullYear()
      return (thisYear ? momentThisYear : moment)(time * 1000)
    },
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
