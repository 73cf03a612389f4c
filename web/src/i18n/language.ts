import { useLive } from '../sync/live'
import { preference } from '../ui/preference'

export type Language = 'en' | 'ru'

export const language = preference<Language>('language', navigator.language.startsWith('ru') ? 'ru' : 'en')

/**
 * Makes the hook for a feature's strings. The Russian set must have the keys and parameters of the English one.
 * Outside a component, call its `get()`.
 */
export function defineStrings<T>(en: T, ru: NoInfer<T>) {
  const get = () => (language.get() === 'ru' ? ru : en)
  // biome-ignore lint/correctness/noComponentHookFactories: this is called once per module, at load
  const useStrings = () => useLive({ get, subscribe: language.subscribe })
  return Object.assign(useStrings, { get })
}

/** Making it takes milliseconds, which a start need not spend. */
let russian: Intl.PluralRules | undefined

/** `pluralEn(2, 'file', 'files')` is "2 files". */
export const pluralEn = (n: number, one: string, other: string) =>
  `${n.toLocaleString('en')} ${n === 1 ? one : other}`

/** `pluralRu(2, 'файл', 'файла', 'файлов')` is "2 файла". */
export function pluralRu(n: number, one: string, few: string, many: string) {
  russian ??= new Intl.PluralRules('ru')
  const form = russian.select(n)
  return `${n.toLocaleString('ru')} ${form === 'one' ? one : form === 'many' ? many : few}`
}

export function followLanguage() {
  const apply = () => {
    document.documentElement.lang = language.get()
  }
  apply()
  language.subscribe(apply)
}
