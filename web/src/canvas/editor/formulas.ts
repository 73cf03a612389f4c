import type { MarkdownConfig } from '@lezer/markdown'
import { isBracketMath, isDollarMath, LONGEST_FORMULA } from '../../markdown/syntax'

const FORMULA =
  /^(?:\$\$[^`]+?\$\$|\\\([^`\n]+?\\\)|\\\[(?<bracket>[^`]+?)\\\]|\$(?<dollar>(?:\\.|[^\\$`\n])+)\$)/
const CLOSERS = new Map([
  ['$$', '$$'],
  ['\\[', '\\]'],
])
const OPENERS = ['$', '\\'].map((character) => character.charCodeAt(0))

/** Keeps TeX whole. Read as Markdown, it would lose its backslashes to escapes and its stars to emphasis. */
export const formulas: MarkdownConfig = {
  defineNodes: ['Formula'],
  // Between delimiters on lines of their own, a lone `=` is not an underline, nor `- x` a list.
  parseBlock: [
    {
      name: 'Formula',
      before: 'FencedCode',
      parse(context, line) {
        const closer = context.depth === 1 && CLOSERS.get(line.text.trim())
        if (!closer) return false
        const from = context.lineStart + line.pos
        let [to, closed] = [from + closer.length, false]
        while (context.nextLine() && !closed && line.text.trim()) {
          closed = line.text.trimEnd().endsWith(closer)
          to = context.lineStart + line.text.trimEnd().length
        }
        context.addElement(
          context.elt('Paragraph', from, to, closed ? [context.elt('Formula', from, to)] : []),
        )
        return true
      },
      endLeaf: (context, line, { content }) =>
        context.depth === 1 && CLOSERS.has(line.text.trim()) && content.split('$$').length % 2 === 1,
    },
  ],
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
