const FENCE = /^(?:[ \t>]|[-*+] |\d+[.)] )*(`{3,}|~{3,})(.*)$/
const CONTAINERS = /^(?:[ \t>]|[-*+] |\d+[.)] )*/
const DELIMITERS = [
  { open: '$$', close: '$$' },
  { open: '\\[', close: '\\]' },
]

interface Formula {
  close: string
  /** What the opening line holds before the delimiter. */
  lead: string
  /** What keeps a new line inside the same list item or quote. */
  indent: string
  /** Whether the delimiter began its line, which is evidence enough while the rest is still to come. */
  leading: boolean
  body: string[]
  source: string[]
}

function opening(line: string): Formula | null {
  const containers = CONTAINERS.exec(line)?.[0] ?? ''
  const content = line.slice(containers.length).trimEnd()
  const indent = containers.replace(/[^\t>]/g, ' ')
  for (const { open, close } of DELIMITERS) {
    const at = content.indexOf(open)
    const rest = content.slice(at + open.length)
    if (at < 0 || rest.includes(close) || (at > 0 && rest)) continue
    const lead = line.slice(0, containers.length + at)
    return { close, lead, indent, leading: at === 0, body: rest ? [indent + rest] : [], source: [line] }
  }
  return null
}

function fenced({ lead, indent, leading, body }: Formula): string[] {
  return [...(leading ? [`${lead}~~~math`] : [lead, `${indent}~~~math`]), ...body]
}

/**
 * Rewrites formulas that span lines as fenced `math` blocks. Markdown finds its blocks before anything else, so it
 * would read a formula's lone `=` as a heading's underline and its `- x` as a list.
 */
export function fenceDisplayMath(text: string, streaming: boolean): string {
  if (!text.includes('$$') && !text.includes('\\[')) return text
  const pieces: string[][] = []
  let fence = ''
  let formula: Formula | null = null
  for (const line of text.split(/\r?\n/)) {
    const [, marks, info = ''] = FENCE.exec(line) ?? []
    if (formula && marks) {
      pieces.push(formula.source)
      formula = null
    }
    if (formula) {
      const end = line.indexOf(formula.close)
      formula.source.push(line)
      if (end < 0) {
        formula.body.push(line)
        continue
      }
      const [last, after] = [line.slice(0, end), line.slice(end + formula.close.length).trim()]
      if (/[^\s>]/.test(last)) formula.body.push(last)
      pieces.push(fenced(formula), [`${formula.indent}~~~`], after ? [formula.indent + after] : [])
      formula = null
      continue
    }
    if (fence) fence = marks?.startsWith(fence) && !info.trim() ? '' : fence
    else if (marks) fence = marks[0] === '`' && info.includes('`') ? '' : marks
    else formula = opening(line)
    if (!formula) pieces.push([line])
  }
  if (formula) pieces.push(streaming && formula.leading ? fenced(formula) : formula.source)
  return pieces.flat().join('\n')
}
