import { DocInput, Language, language } from '@codemirror/language'
import { type Extension, Prec, StateEffect, StateField, type Text } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import { type Input, Parser, type PartialParse, Tree, type TreeFragment } from '@lezer/common'

// Markdown's incremental parser steps over every block of the document on each key, which takes longer than a frame in
// a large one. There, only the part in view is parsed.

const LARGE = 100_000
const MARGIN = 2000
/** With no fresh start this near, as inside one huge table, the whole document is parsed after all. */
const FARTHEST_START = 30_000
const FENCE = /^(?:[-*+] |\d+[.)] )? {0,3}(`{3,}(?!.*`)|~{3,})(.*)/

interface Fence {
  at: number
  marker: string
  bare: boolean
}

/** By leaf of the document's tree. An edit replaces few leaves, so few lines are read again. */
const known = new WeakMap<Text, Fence[]>()

function fencesOf(leaf: Text): Fence[] {
  const fences: Fence[] = []
  let at = 0
  for (const line of leaf.iterLines()) {
    const [, marker, rest] = FENCE.exec(line) ?? []
    if (marker) fences.push({ at, marker, bare: !rest?.trim() })
    at += line.length + 1
  }
  known.set(leaf, fences)
  return fences
}

/** Where the fenced code that runs through `position` begins, if any does. */
function openFence(doc: Text, position: number): number | undefined {
  let [offset, start, open] = [0, 0, '']
  const visit = (node: Text) => {
    if (offset >= position) return
    if (node.children) return node.children.forEach(visit)
    for (const { at, marker, bare } of known.get(node) ?? fencesOf(node)) {
      if (offset + at >= position) break
      if (!open) start = offset + at
      open = !open ? marker : bare && marker.startsWith(open) ? '' : open
    }
    offset += node.length + 1
  }
  visit(doc)
  return open ? start : undefined
}

/** The nearest place, at or before `position`, from which the text parses as it does from the top. */
export function freshStart(doc: Text, position: number): number | null {
  let line = doc.lineAt(position)
  const opens = ({ number, text }: typeof line) =>
    number === 1 || /^(#+|[-*]) /.test(text) || (/^\S/.test(text) && !doc.line(number - 1).text.trim())
  while (!opens(line) && position - line.from <= FARTHEST_START) line = doc.line(line.number - 1)
  const start = openFence(doc, line.from) ?? line.from
  return position - start > FARTHEST_START ? null : start
}

interface Window {
  from: number
  to: number
}

class WindowParser extends Parser {
  constructor(
    readonly whole: Parser,
    readonly window: Window,
  ) {
    super()
  }

  createParse(input: Input, fragments: readonly TreeFragment[], ranges: readonly Window[]): PartialParse {
    if (!(input instanceof DocInput)) return this.whole.createParse(input, fragments, ranges)
    const { doc } = input
    const from = freshStart(doc, Math.min(this.window.from, doc.length))
    if (from === null) return this.whole.createParse(input, fragments, ranges)
    const { to } = doc.lineAt(Math.min(this.window.to, doc.length))
    const advance = () => {
      const { type, children, positions } = this.whole.parse(input, [], [{ from, to }])
      return new Tree(
        type,
        children,
        positions.map((position) => from + position),
        doc.length,
      )
    }
    return { advance, parsedPos: 0, stoppedAt: null, stopAt() {} }
  }
}

/** Takes the place of `markdown` while the document is large. */
export function windowed(markdown: Language): Extension {
  const moveTo = StateEffect.define<Window>()
  // A new language is the one thing that makes CodeMirror parse again at once.
  const around = (doc: Text, { from, to }: Window) => {
    const window = { from: Math.max(0, from - MARGIN), to: to + MARGIN }
    if (doc.length < LARGE || freshStart(doc, window.from) === null) return { window, language: markdown }
    return { window, language: new Language(markdown.data, new WindowParser(markdown.parser, window)) }
  }
  const current = StateField.define({
    create: ({ doc }) => around(doc, { from: 0, to: MARGIN }),
    update: (value, tr) => {
      const view = tr.effects.find((effect) => effect.is(moveTo))?.value
      return view ? around(tr.newDoc, view) : value
    },
  })
  const follow = EditorView.updateListener.of(({ view }) => {
    const { state, viewport } = view
    const { window, language } = state.field(current)
    if (state.doc.length < LARGE && language === markdown) return
    if (viewport.from < window.from || viewport.to > window.to) {
      // A listener can run while another transaction waits to be applied. This is still before the next paint.
      queueMicrotask(() => view.dispatch({ effects: moveTo.of(view.viewport) }))
    }
  })
  return [current, Prec.highest(language.from(current, (value) => value.language)), follow]
}
