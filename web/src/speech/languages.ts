/** Tells a text's language well enough to choose a voice: by its script and, for the Latin one, by common words. */

const SCRIPTS: [RegExp, string][] = [
  [/\p{sc=Cyrillic}/gu, 'ru'],
  [/\p{sc=Hangul}/gu, 'ko'],
  [/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, 'zh'],
  [/\p{sc=Arabic}/gu, 'ar'],
  [/\p{sc=Hebrew}/gu, 'he'],
  [/\p{sc=Greek}/gu, 'el'],
  [/\p{sc=Devanagari}/gu, 'hi'],
  [/\p{sc=Thai}/gu, 'th'],
]

const COMMON = Object.entries({
  en: 'the and is are of to that it you with for this not be have was in a on as i do',
  de: 'der die das und ist nicht ein eine zu mit den ich sie auf für auch sind von es in',
  fr: 'le la les et est des une un du que pour dans pas vous je sont avec ce il de en',
  es: 'el la los las y es una un del que por para con está son se como pero de en no',
  it: 'il lo gli e è che di una un per non sono con della questo anche la le in',
  pt: 'o os as e é uma um do da que não para com em são você mais de a',
  nl: 'de het een en is van niet dat ik je voor met zijn op ook te in',
  pl: 'i w nie na się jest z że do to jak ale są dla tak oraz',
  tr: 've bir bu için ile değil çok daha olarak gibi ama var',
}).map(([language, words]) => [language, new Set(words.split(' '))] as const)

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0

/** Other scripts borrow Latin words freely, so a quarter of the letters is enough. */
export function byScript(text: string): string | undefined {
  const letters = count(text, /\p{L}/gu)
  return SCRIPTS.find(([script]) => 4 * count(text, script) > letters)?.[1]
}

/** Ukrainian and Japanese show in letters that a short sentence may lack, so they are told from a longer text. */
export function variant(language: string, text: string): string {
  if (language === 'ru' && count(text, /[іїєґ]/gi) > count(text, /[ыэъё]/gi)) return 'uk'
  return language === 'zh' && /[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(text) ? 'ja' : language
}

/** Nothing, unless one language is ahead by `lead` words. */
export function byWords(text: string, lead: number): string | undefined {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? []
  const [first, second] = COMMON.map(([language, common]) => ({
    language,
    score: words.filter((word) => common.has(word)).length,
  })).sort((a, b) => b.score - a.score)
  return first && second && first.score - second.score >= lead ? first.language : undefined
}
