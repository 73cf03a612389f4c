/** Turns an answer's Markdown into short pieces of speech, each with its language. */

import type { ElementContent } from 'hast'
import { blocksOf } from '../markdown/blocks'
import { byScript, byWords, variant } from './languages'

/** Chromium's network voices fall silent after about 15 seconds. */
export const LONGEST_PIECE = 180

const ENDS_A_LINE = /^(p|h\d|li|ul|ol|tr|blockquote|br)$/
const SENTENCES = new Intl.Segmenter(undefined, { granularity: 'sentence' })
const WITHIN_REACH = new RegExp(
  `.{1,${LONGEST_PIECE}}$|.{40,${LONGEST_PIECE - 1}}[,;:，、]\\s?|.{1,${LONGEST_PIECE}}\\s|.{1,${LONGEST_PIECE}}`,
  'gu',
)

export interface Piece {
  text: string
  language: string
}

function wordsOf(node: ElementContent): string {
  if (node.type !== 'element') return node.type === 'text' ? node.value.replaceAll('\n', ' ') : ''
  const { tagName, properties } = node
  if (tagName === 'pre') return '\n'
  // A formula is read only if it is as plain as `x` or `12`.
  const inner = node.children.map(wordsOf).join('')
  if (properties.dataMath) return /[\\^_{]/.test(inner) ? ' ' : inner
  if (tagName === 'sup' || 'dataFootnotes' in properties) return ''
  if (tagName === 'a' && /^\[?\d{1,3}\]?$/.test(inner)) return ''
  if (tagName === 'img') return String(properties.alt ?? '')
  if (tagName === 'td' || tagName === 'th') return `${inner},`
  return ENDS_A_LINE.test(tagName) ? `\n${inner}\n` : inner
}

const tidy = (line: string) =>
  line
    .replace(/https?:\/\/(?:www\.)?([\w-]+(?:\.[\w-]+)*)(?:\S*[^\s.,;:!?)])?/g, '$1')
    .replace(/\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f/gu, '')
    .replace(/\s+/g, ' ')
    .replace(/ (?=[.,](\s|$))|,\s*$/g, '')
    .trim()

/** `usual` is the language for a text that does not show its own. */
export function piecesOf(markdown: string, usual: string): Piece[] {
  const lines = blocksOf(markdown).map(wordsOf).join('\n').split('\n').map(tidy)
  const whole = lines.join(' ')
  const script = byScript(whole)
  const latin = byWords(whole, 1) ?? (script || /^(ru|uk|zh|ja|ko|ar|he|el|hi|th)/.test(usual) ? 'en' : usual)
  const variants: Record<string, string> = { ru: variant('ru', whole), zh: variant('zh', whole) }
  return lines.flatMap((line) => {
    const pieces: Piece[] = []
    const ofLine = byWords(line, 2)
    for (const { segment } of SENTENCES.segment(line)) {
      if (!/[\p{L}\p{N}]/u.test(segment)) continue
      // A number or a lone term is said in the language around it.
      const found = byScript(segment) ?? (ofLine || byWords(segment, 1) ? undefined : script)
      const language = found ? (variants[found] ?? found) : (ofLine ?? latin)
      for (const text of segment.match(WITHIN_REACH) ?? []) {
        const last = pieces.at(-1)
        if (last?.language === language && last.text.length + text.length <= LONGEST_PIECE) last.text += text
        else pieces.push({ text, language })
      }
    }
    return pieces.map(({ text, language }) => ({ text: text.trim(), language }))
  })
}
