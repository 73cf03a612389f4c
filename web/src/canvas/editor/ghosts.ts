import { type EditorState, type Range, StateEffect, StateField, type Transaction } from '@codemirror/state'
import { Decoration, EditorView, WidgetType } from '@codemirror/view'
import { isRemote } from './exactText'
import type { Written } from './stitch'

/** Text that the agent is writing in place of a passage. It is not in the document. */
export interface Ghost extends Written {
  client: number
  from: number
  to: number
  name: string
  colour: string
}

/** The end of a longer passage may be far out of view, so its ghost goes ahead of it. */
const LONG_PASSAGE = 600

const isLong = ({ from, to }: Ghost) => to - from > LONG_PASSAGE
export const placeOf = (ghost: Ghost) => (isLong(ghost) ? ghost.from : ghost.to)

class GhostText extends WidgetType {
  readonly #ghost: Ghost
  readonly #block: boolean

  constructor(ghost: Ghost, block: boolean) {
    super()
    this.#ghost = ghost
    this.#block = block
  }

  get #text() {
    const { start, text } = this.#ghost
    return (start ? '…' : '') + text.replaceAll('\r', '')
  }

  override eq(other: GhostText) {
    return this.#text === other.#text && this.#block === other.#block
  }

  toDOM() {
    const dom = document.createElement(this.#block ? 'div' : 'span')
    dom.className = 'cm-ghost'
    dom.ariaHidden = 'true'
    dom.style.setProperty('--peer', this.#ghost.colour)
    const [words, caret] = [document.createElement('span'), document.createElement('span')]
    words.className = 'cm-ghost-text'
    words.textContent = this.#text
    caret.className = 'cm-peer-caret'
    caret.toggleAttribute('data-agent', true)
    caret.appendChild(document.createElement('span')).textContent = this.#ghost.name
    dom.append(words, caret)
    return dom
  }

  /** Only the new words are added, so only they fade in. */
  override updateDOM(dom: HTMLElement) {
    const words = dom.firstElementChild
    const shown = words?.textContent ?? ''
    if (!words || (dom.tagName === 'DIV') !== this.#block || !this.#text.startsWith(shown)) return false
    words.appendChild(document.createElement('span')).textContent = this.#text.slice(shown.length)
    return true
  }
}

const replaced = Decoration.mark({ class: 'cm-replaced' })

function draw(ghost: Ghost, { doc, selection }: EditorState): Range<Decoration>[] {
  const { from, to } = ghost
  const { head } = selection.main
  const lastLine = doc.lineAt(to)
  const place = (at: number, side: number, block: boolean) =>
    Decoration.widget({ widget: new GhostText(ghost, block), side, block }).range(at)
  const text = isLong(ghost)
    ? place(doc.lineAt(from).from, -1, true)
    : // Growing within the line would push along the words of someone who is further on in it.
      head > to && head <= lastLine.to
      ? place(lastLine.to, 1, true)
      : place(to, 1, false)
  return from < to ? [replaced.range(from, to), text] : [text]
}

/** The edit and the end of its preview arrive separately. If the edit is first, its words must not show twice. */
function hasLanded({ from, to, text }: Ghost, tr: Transaction): boolean {
  if (!isRemote(tr) || !text.trim() || !tr.changes.touchesRange(from, to)) return false
  const around = tr.newDoc.sliceString(
    Math.max(0, tr.changes.mapPos(from, -1) - text.length),
    tr.changes.mapPos(to, 1) + text.length,
  )
  return around.replaceAll('\r', '').includes(text.replaceAll('\r', '').trim())
}

export const setGhosts = StateEffect.define<Ghost[]>()

export const ghosts = StateField.define<(Ghost & { landed?: boolean })[]>({
  create: () => [],
  update(shown, tr) {
    const fresh = tr.effects.find((effect) => effect.is(setGhosts))?.value
    if (fresh && (fresh.length || shown.length)) {
      return fresh.map((ghost) => ({
        ...ghost,
        landed: shown.some((old) => old.landed && old.client === ghost.client && old.text === ghost.text),
      }))
    }
    if (!tr.docChanged || !shown.length) return shown
    return shown.map((ghost) => {
      const to = tr.changes.mapPos(ghost.to, ghost.from < ghost.to ? -1 : 1)
      const from = Math.min(to, tr.changes.mapPos(ghost.from, 1))
      return { ...ghost, from, to, landed: ghost.landed || hasLanded(ghost, tr) }
    })
  },
  provide: (field) =>
    EditorView.decorations.compute([field, 'selection'], (state) =>
      Decoration.set(
        state.field(field).flatMap((ghost) => (ghost.landed ? [] : draw(ghost, state))),
        true,
      ),
    ),
})
