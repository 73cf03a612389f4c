import type { CompileContext, Extension as TreeExtension } from 'mdast-util-from-markdown'
import type { Code, Construct, Extension, State, Token } from 'micromark-util-types'
import type { Processor } from 'unified'

declare module 'micromark-util-types' {
  interface TokenTypeMap {
    formula: 'formula'
  }
}

declare module 'unified' {
  interface Data {
    micromarkExtensions?: Extension[]
    fromMarkdownExtensions?: Array<TreeExtension[] | TreeExtension>
  }
}

/** Bounds the look-ahead from each opening delimiter, so a line full of them costs linear time. */
export const LONGEST_FORMULA = 2000
const TEX = /[\\^_=]/

/** Tells `$x$` from prices and shell variables; `next` is the character after the closing dollar. */
export function isDollarMath(body: string, next: string): boolean {
  if (/[\dA-Z{]/.test(next)) return false
  if (body === body.trim()) return !/^[\d.,]+\s*[-–/]$/.test(body)
  return body.startsWith(' ') && body.endsWith(' ') && (TEX.test(body) || /^ [a-z] $/i.test(body))
}

/** `\[1\]` is also how Markdown escapes a plain bracket. */
export const isBracketMath = (body: string) => body.startsWith(' ') || /[\\^_=+]/.test(body)

function formula(open: string, close: string, accepts: (body: string, next: string) => boolean): Construct {
  return {
    name: 'formula',
    tokenize(effects, ok, nok) {
      let source = ''
      let escaped = false
      let closed = false
      const step: State = (code: Code) => {
        // Micromark gives tabs and line endings negative codes; -2 and -1 are a tab and its padding.
        const character = code === null || code < -2 ? '' : code < 0 ? ' ' : String.fromCharCode(code)
        if (closed) {
          const body = source.slice(open.length, -close.length)
          if (!body.trim() || !accepts(body, character)) return nok(code)
          effects.exit('formula')
          return ok(code)
        }
        if (!character || character === '`' || source.length > LONGEST_FORMULA) return nok(code)
        if (source.length < open.length && character !== open[source.length]) return nok(code)
        if (!source) effects.enter('formula')
        effects.consume(code)
        source += character
        closed =
          source.length >= open.length + close.length &&
          source.endsWith(close) &&
          escaped === close.startsWith('\\')
        escaped = character === '\\' && !escaped
        return step
      }
      return step
    },
  }
}

const syntax: Extension = {
  // With these off, a tag is ordinary text and the Markdown between tags still renders.
  disable: { null: ['htmlFlow', 'htmlText'] },
  text: {
    ['$'.charCodeAt(0)]: [formula('$$', '$$', () => true), formula('$', '$', isDollarMath)],
    ['\\'.charCodeAt(0)]: [formula('\\(', '\\)', () => true), formula('\\[', '\\]', isBracketMath)],
  },
}

/** What is between a formula's delimiters, and whether they set it on a line of its own. */
export function readFormula(source: string) {
  const display = source.startsWith('$$') || source.startsWith('\\[')
  const edge = display || source.startsWith('\\') ? 2 : 1
  return { tex: source.slice(edge, -edge).trim(), display }
}

function addFormula(this: CompileContext, token: Token) {
  const { tex, display } = readFormula(this.sliceSerialize(token))
  const data = { hProperties: { dataMath: display ? 'display' : 'inline' } }
  this.enter({ type: 'inlineCode', value: tex, data }, token)
  this.exit(token)
}

/** A remark plugin: formulas within a line become `<code data-math>`, and HTML stays text. */
export function remarkChatSyntax(this: Processor) {
  const data = this.data()
  data.micromarkExtensions = [...(data.micromarkExtensions ?? []), syntax]
  data.fromMarkdownExtensions = [...(data.fromMarkdownExtensions ?? []), { enter: { formula: addFormula } }]
}
