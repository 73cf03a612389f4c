import type { MarkdownConfig } from '@lezer/markdown'
import { isBracketMath, isDollarMath, LONGEST_FORMULA } from '../../markdown/syntax'

const FORMULA =
  /^(?:\$\$[^`]+?\$\$|\\\([^`\n]+?\\\)|\\\[(?<bracket>[^`]+?)\\\]|\$(?<dollar>(?:\\.|[^\\$`\n])+)\$)/
const OPENERS = ['$', '\\'].map((character) => character.charCodeAt(0))

/** Keeps TeX whole. Read as Markdown, it would lose its backslashes to escapes and its stars to emphasis. */
export const formulas: MarkdownConfig = {
  defineNodes: ['Formula'],
  parseInline: [
    {
      name: 'Formula',
      before: 'Escape',
      parse(line, next, from) {
        const found = OPENERS.includes(next) && FORMULA.exec(line.slice(from, from + LONGEST_FORMULA))
        if (!found) return -1
        const to = from + found[0].length
        const { dollar, bracket } = found.groups ?? {}
        if (dollar && !isDollarMath(dollar, line.slice(to, to + 1))) return -1
        if (bracket && !isBracketMath(bracket.replaceAll('\n', ' '))) return -1
        return line.addElement(line.elt('Formula', from, to))
      },
    },
  ],
}
