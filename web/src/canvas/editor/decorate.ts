import { syntaxTree } from '@codemirror/language'
import type { EditorState, Line, Range } from '@codemirror/state'
import { Decoration, type DecorationSet } from '@codemirror/view'
import type { SyntaxNode } from '@lezer/common'
import { readFormula } from '../../markdown/syntax'
import { Figure, type FigureKind } from './figures'
import { Bullet, TaskBox } from './listMarkers'
import { Picture, pictureSource } from './pictures'
import { othersAt } from './presence'
import { cellsOf, columnStyles, pipesOf } from './tableGrid'

export interface Span {
  from: number
  to: number
}

const INLINE_CLASSES: Record<string, string> = {
  StrongEmphasis: 'cm-strong',
  Emphasis: 'cm-emphasis',
  Strikethrough: 'cm-strike',
  InlineCode: 'cm-inline-code',
}

const FIGURES = new Map<string, FigureKind>([
  ['mermaid', 'diagram'],
  ['math', 'display'],
])

const hidden = Decoration.replace({})
const faint = Decoration.mark({ class: 'cm-syntax' })
const bullet = Decoration.replace({ widget: new Bullet() })

/** One pass over the visible part of a Markdown document. */
class Pass {
  readonly inner: Range<Decoration>[] = []
  /** Boxes that must stay in one piece when a selection or a search match crosses them. */
  readonly outer: Range<Decoration>[] = []
  readonly #state: EditorState
  readonly #visible: Span
  readonly #carets: number[]

  constructor(state: EditorState, visible: Span, carets: number[]) {
    this.#state = state
    this.#visible = visible
    this.#carets = carets
  }

  visit(node: SyntaxNode): void {
    const { name, parent } = node
    const inlineClass = INLINE_CLASSES[name]
    if (inlineClass) this.#mark(node, inlineClass)
    else if (/^(ATX|Setext)Heading/.test(name)) this.#heading(node)
    else if (/^(Emphasis|Strikethrough)Mark$/.test(name) && parent) this.#syntax(node, parent)
    else if (name === 'CodeMark' && parent?.name === 'InlineCode') this.#syntax(node, parent)
    else if (name === 'Escape') this.#syntax({ from: node.from, to: node.from + 1 }, node)
    else if (name === 'Link' || name === 'Image') this.#link(node)
    else if (name === 'URL' && !/^(Link|Image)$/.test(parent?.name ?? '')) this.#address(node, node)
    else if (name === 'Blockquote') this.#lines(node, () => 'cm-quote')
    else if (name === 'QuoteMark') this.#syntax(this.#withSpace(node), node)
    else if (name === 'ListItem') this.#item(node)
    else if (name === 'FencedCode' || name === 'CodeBlock') this.#code(node)
    else if (name === 'Formula') this.#formula(node)
    else if (name === 'Table') this.#table(node)
    else if (name === 'HorizontalRule') {
      this.#lines(node, () => (this.#touched(node) ? '' : 'cm-rule'))
      this.#syntax(node, node)
    }
  }

  #touched({ from, to }: Span) {
    return this.#carets.some((at) => at >= from && at <= to)
  }

  #withSpace({ from, to }: Span): Span {
    return { from, to: this.#state.sliceDoc(to, to + 1) === ' ' ? to + 1 : to }
  }

  #mark({ from, to }: Span, className: string, attributes?: Record<string, string>, into = this.inner) {
    if (to > from) into.push(Decoration.mark({ class: className, attributes }).range(from, to))
  }

  /** Hides a piece of syntax unless a caret is in `owner`. CodeMirror cannot hide a line break from here. */
  #syntax({ from, to }: Span, owner: Span) {
    if (to <= from) return
    const shown = this.#touched(owner) || to > this.#state.doc.lineAt(from).to
    this.inner.push((shown ? faint : hidden).range(from, to))
  }

  #visibleLines({ from, to }: Span): Line[] {
    const { doc } = this.#state
    const first = doc.lineAt(Math.max(from, this.#visible.from)).number
    const last = doc.lineAt(Math.min(to, this.#visible.to)).number
    return Array.from({ length: Math.max(0, last - first + 1) }, (_, offset) => doc.line(first + offset))
  }

  #lines(span: Span, classOf: (line: Line) => string, attributes?: Record<string, string>) {
    for (const line of this.#visibleLines(span)) {
      this.inner.push(Decoration.line({ class: classOf(line), attributes }).range(line.from))
    }
  }

  #heading(node: SyntaxNode) {
    const line = this.#state.doc.lineAt(node.from)
    const marks = node.getChildren('HeaderMark')
    const underline = node.name.startsWith('Setext') ? marks[0] : undefined
    // A dash typed under a paragraph is far more often the start of a list than an underline.
    if (underline && underline.to - underline.from < 2) return
    this.#lines(line, () => `cm-heading cm-heading-${node.name.at(-1)}`)
    for (const mark of marks) this.#syntax(this.#withSpace(mark), { from: line.from, to: node.to })
  }

  #address(label: Span, url: Span) {
    const address = this.#state.sliceDoc(url.from, url.to)
    const title = `${address}\n${this.#state.phrase('Ctrl+click to open')}`
    this.#mark(label, 'cm-link', { 'data-address': address, title })
  }

  #link(node: SyntaxNode) {
    const [open, close] = node.getChildren('LinkMark')
    const url = node.getChildren('URL').at(-1)
    if (!open || !close || !url || url.from < close.to) return
    const src =
      node.name === 'Image' && this.#state.facet(pictureSource)[0]?.(this.#state.sliceDoc(url.from, url.to))
    if (src) {
      const widget = new Picture(src, this.#state.sliceDoc(open.to, close.from))
      this.inner.push(Decoration.widget({ widget, side: 1 }).range(node.to))
      return this.#syntax(node, node)
    }
    if (open.to === close.from) return this.#address(url, url)
    this.#address({ from: open.to, to: close.from }, url)
    this.#syntax(open, node)
    this.#syntax({ from: close.from, to: node.to }, node)
  }

  #item(node: SyntaxNode) {
    const mark = node.getChild('ListMark')
    if (!mark) return
    const line = this.#state.doc.lineAt(mark.from)
    const task = node.getChild('Task')?.getChild('TaskMarker')
    const marker = this.#withSpace({ from: mark.from, to: task && task.to <= line.to ? task.to : mark.to })
    if (marker.to === mark.to) return
    let depth = 0
    for (let above: SyntaxNode | null = node; above; above = above.parent) {
      if (above.name === 'ListItem') depth++
    }
    // Only the first item that opens on a line hangs its marker in the margin.
    const lead = line.text.slice(0, mark.from - line.from)
    if (/[^\s>]/.test(lead)) return
    const indent = /(?:^\ufeff?|> ?)([ \t]*)$/.exec(lead)?.[1]?.length ?? 0
    const done = !!task && this.#state.sliceDoc(task.from, task.to) !== '[ ]'
    this.#lines(line, () => 'cm-item', { style: `--depth:${depth}` })
    if (done) this.#mark({ from: marker.to, to: line.to }, 'cm-done')
    const editing = this.#touched({ from: mark.from - indent, to: marker.to - 1 })
    if (editing) marker.from -= indent
    else if (indent) this.inner.push(hidden.range(mark.from - indent, mark.from))
    if (task && !editing) {
      const widget = new TaskBox(done, this.#state.sliceDoc(marker.to, line.to).trim())
      this.inner.push(Decoration.replace({ widget }).range(marker.from, marker.to))
    } else if (editing || node.parent?.name === 'OrderedList') this.#mark(marker, 'cm-marker', {}, this.outer)
    else this.inner.push(bullet.range(marker.from, marker.to))
  }

  /** Draws a figure in place of its source, or under it while anyone is in there. True if the source shows. */
  #figure(node: Span, kind: FigureKind, source: string): boolean {
    const { main } = this.#state.selection
    // A search result is selected without the focus.
    const found = !main.empty && main.from >= node.from && main.to <= node.to
    const visited = othersAt(this.#state).some(({ from, to }) => from < node.to && to > node.from)
    const open = found || visited || this.#touched(node)
    if (!open || kind !== 'inline') {
      this.inner.push(Decoration.widget({ widget: new Figure(kind, source, open), side: 1 }).range(node.to))
    }
    for (const line of open ? [] : this.#visibleLines(node)) {
      const [from, to] = [Math.max(line.from, node.from), Math.min(line.to, node.to)]
      if (to > from) this.inner.push(hidden.range(from, to))
      const bare = !/[^\s>]/.test(line.text.slice(0, from - line.from))
      if (bare && line.to < node.to) this.#lines(line, () => 'cm-folded')
    }
    return open
  }

  #formula(node: SyntaxNode) {
    const text = this.#state.sliceDoc(node.from, node.to)
    const quoted = this.#state.doc.lineAt(node.from).text.startsWith('>')
    const { tex, display } = readFormula(quoted ? text.replace(/\n[ >]+/g, '\n') : text)
    if (this.#figure(node, display ? 'display' : 'inline', tex)) this.#mark(node, 'cm-formula')
  }

  #code(node: SyntaxNode) {
    const textOf = (name: string) =>
      node
        .getChildren(name)
        .map(({ from, to }) => this.#state.sliceDoc(from, to))
        .join('')
    const kind = node.getChildren('CodeMark').length === 2 && FIGURES.get(textOf('CodeInfo').trim())
    const source = kind && textOf('CodeText').trim()
    if (source && !this.#figure(node, kind, source)) return
    this.#lines(node, (line) => {
      const [first, last] = [line.from <= node.from, line.to >= node.to]
      return `cm-code${first ? ' cm-code-first' : ''}${last ? ' cm-code-last' : ''}`
    })
    for (const mark of node.getChildren('CodeMark')) this.#syntax(mark, node)
    for (const info of node.getChildren('CodeInfo')) this.#mark(info, 'cm-syntax')
  }

  /** Rows stay lines of text, laid out as a grid, so a table is edited in place and cursors show inside it. */
  #table(node: SyntaxNode) {
    const { doc } = this.#state
    const first = doc.lineAt(node.from).number
    const styles = columnStyles(doc, first, doc.lineAt(node.to).number)
    for (const line of this.#visibleLines(node)) {
      const row = line.number - first
      if (row === 1 && !this.#touched(line)) {
        this.#lines(line, () => 'cm-folded')
        continue
      }
      this.#lines(line, () => (row ? 'cm-table-row' : 'cm-table-row cm-table-head'))
      cellsOf(line.text).forEach(({ from, to }, column) => {
        const cell = { from: line.from + from, to: line.from + to }
        this.#mark(cell, 'cm-cell', { style: styles[column] ?? '' }, this.outer)
      })
      for (const at of pipesOf(line.text)) {
        const pipe = { from: line.from + at, to: line.from + at + 1 }
        this.#mark(this.#withSpace(pipe), this.#touched(line) ? 'cm-pipe cm-syntax' : 'cm-pipe')
      }
    }
  }
}

/** Formatting for the `visible` text. Syntax shows only around the given carets. */
export function decorate(
  state: EditorState,
  visible: Span,
  carets: number[],
): { inner: DecorationSet; outer: DecorationSet } {
  const pass = new Pass(state, visible, carets)
  syntaxTree(state).iterate({ ...visible, enter: ({ node }) => pass.visit(node) })
  return { inner: Decoration.set(pass.inner, true), outer: Decoration.set(pass.outer, true) }
}
