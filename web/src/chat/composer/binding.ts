import { simpleDiffStringWithCursor } from 'lib0/diff'
import type * as Y from 'yjs'

type Delta = Y.YTextEvent['delta']

/** For so long after a key, the caret keeps to its own words, or two devices' typing would interleave. */
const TYPING_MS = 3000

/** The part of a textarea that a binding uses. */
export type Field = Pick<
  HTMLTextAreaElement,
  | 'value'
  | 'selectionStart'
  | 'selectionEnd'
  | 'selectionDirection'
  | 'setSelectionRange'
  | 'addEventListener'
>

/** Where a caret, or the character after it, stands after a change; null if that character was deleted. */
function carry(index: number, delta: Delta, what: 'caret' | 'character'): number | null {
  let [before, after] = [0, 0]
  for (const { retain = 0, insert = '', delete: removed = 0 } of delta) {
    if (what === 'caret' && before >= index) break
    if (index < before + removed) return what === 'caret' ? after : null
    if (index < before + retain) break
    before += retain + removed
    after += retain + (insert as string).length
  }
  return after + index - before
}

/**
 * Keeps a textarea and a shared text equal. Writing to the field would cancel an input method's composition,
 * so changes that arrive during one are held back until it ends.
 */
export class Binding {
  private shown = ''
  private held: Delta[] = []
  private composing = false
  private typedAt = 0
  private readonly life = new AbortController()

  constructor(
    private readonly field: Field,
    private readonly text: Y.Text,
    private readonly onChange: () => void,
  ) {
    const on = (name: string, listener: () => void) =>
      field.addEventListener(name, listener, { signal: this.life.signal })
    on('input', () => {
      this.typedAt = Date.now()
      if (this.held.length) onChange()
      else this.flush()
    })
    on('compositionstart', () => {
      this.composing = true
    })
    on('compositionend', () => {
      this.composing = false
      this.flush()
    })
    text.observe(this.observe)
    this.show(text.length, text.length)
  }

  close() {
    this.life.abort()
    this.text.unobserve(this.observe)
  }

  /** Writes what was typed into the shared text, then shows what was held back. */
  flush() {
    const { field, text, held } = this
    const { index, remove, insert } = simpleDiffStringWithCursor(this.shown, field.value, field.selectionEnd)
    const place = (start: number, what: 'caret' | 'character') =>
      held.reduce<number | null>((at, delta) => (at === null ? null : carry(at, delta, what)), start)
    const at = place(index, 'caret') as number
    text.doc?.transact(() => {
      if (!held.length) text.delete(index, remove)
      // Text from elsewhere may now lie inside the replaced range, and it stays.
      for (let offset = held.length ? remove - 1 : -1; offset >= 0; offset--) {
        const pair = offset > 0 && (this.shown.codePointAt(index + offset - 1) ?? 0) > 0xffff
        if (pair) offset--
        const character = place(index + offset, 'character')
        if (character !== null) text.delete(character, pair ? 2 : 1)
      }
      text.insert(at, insert.toWellFormed())
    }, this)
    this.held = []
    if (held.length) return this.show(at + insert.length, at + insert.length)
    this.shown = field.value
    this.onChange()
  }

  private observe = (event: Y.YTextEvent) => {
    if (event.transaction.origin === this) return
    // A local change is the app's own, such as clearing a sent draft, and does not wait.
    if (this.composing && !event.transaction.local) return void this.held.push(event.delta)
    this.composing = false
    // A resting caret stays at the end, so that a draft written elsewhere can be typed on.
    const atEnd = this.field.selectionStart === this.shown.length
    const resting = !this.shown || (atEnd && Date.now() - this.typedAt > TYPING_MS)
    const follow = (index: number) =>
      resting ? this.text.length : (carry(index, event.delta, 'caret') as number)
    this.show(follow(this.field.selectionStart), follow(this.field.selectionEnd))
  }

  private show(start: number, end: number) {
    const direction = this.field.selectionDirection
    // A textarea drops carriage returns, which would shift every index after one.
    this.shown = this.text.toString().replaceAll('\r', ' ')
    this.field.value = this.shown
    this.field.setSelectionRange(start, end, direction)
    this.onChange()
  }
}
