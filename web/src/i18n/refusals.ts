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
    return [new RegExp(`^${fixed.join('(.+)')}$`, 's'), russian]
  })
}

function translate(text: string): string | undefined {
  for (const [english, russian] of sentences) {
    const found = english.exec(text)?.slice(1)
    const parts = found?.map((part) => translate(part) ?? part)
    if (parts) return russian.replaceAll('{}', () => parts.shift() ?? '')
  }
}

/** Why the server refused, in the person's language. A rare cause stays in English, after its kind. */
export function reasonOf({ code, message }: Pick<Problem, 'code' | 'message'>): string {
  if (language.get() === 'en') return message
  return translate(message) ?? (/^[А-Я]/.test(message) ? message : `${KINDS[code]}: ${message}`)
}

// Until the table has come, a refusal still names its kind.
const load = () => language.get() === 'ru' && loadRefusals().catch(() => {})
load()
language.subscribe(load)
