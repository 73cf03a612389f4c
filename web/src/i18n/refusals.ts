import type { Problem } from '@plait/sync'
import { language } from './language'

const KINDS: Record<Problem['code'], string> = {
  invalid: 'Сервер не принял эти данные',
  signed_out: 'Нужно войти заново',
  forbidden: 'Это не разрешено',
  not_found: 'Не найдено',
  conflict: 'Сейчас это невозможно',
  too_large: 'Превышен предел',
  too_fast: 'Слишком много запросов',
  unavailable: 'Сейчас недоступно',
}

/** The server's sentences and their Russian, with `{}` for each part that varies. */
let sentences: [english: RegExp, russian: string][] = []

export async function loadRefusals() {
  const { default: table } = await import('./refusals.ru.json')
  sentences = Object.entries(table).map(([english, russian]) => {
    const fixed = english.split('{}').map((part) => part.replace(/[\\^$.*+?()[\]|]/g, '\\$&'))
    return [new RegExp(`^${fixed.join('(.+?)')}$`, 's'), russian]
  })
}

function lookUp(text: string): string | undefined {
  for (const [english, russian] of sentences) {
    const parts = english.exec(text)?.slice(1).map(translated)
    if (parts) return russian.replaceAll('{}', () => parts.shift() ?? '')
  }
}

/** The server's words in the person's language, whole or sentence by sentence. What is not known stays as it is. */
export function translated(text: string): string {
  if (language.get() === 'en') return text
  return lookUp(text) ?? text.replace(/\S.*?(\.(?= [A-Z])|$)/gs, (sentence) => lookUp(sentence) ?? sentence)
}

/** Why the server refused. A rare cause stays in English, after its kind in the person's language. */
export function reasonOf({ code, message }: Pick<Problem, 'code' | 'message'>): string {
  const words = translated(message)
  const isUnknown = language.get() === 'ru' && words === message && !/^[А-Я]/.test(message)
  return isUnknown ? `${KINDS[code]}: ${message}` : words
}

// Until the table has come, a refusal still names its kind.
const load = () => language.get() === 'ru' && loadRefusals().catch(() => {})
load()
language.subscribe(load)
