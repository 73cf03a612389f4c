import { type EditorView, WidgetType } from '@codemirror/view'

export class Bullet extends WidgetType {
  override eq() {
    return true
  }

  toDOM() {
    const bullet = document.createElement('span')
    bullet.className = 'cm-marker cm-bullet'
    bullet.textContent = '•'
    return bullet
  }

  override ignoreEvent() {
    return false
  }
}

/** Ticks or clears the task on the line at `position`. */
export function toggleTask(view: EditorView, position: number): boolean {
  const line = view.state.doc.lineAt(position)
  const [, lead, tick] = /^([\s>]*(?:[-*+]|\d+[.)]) +\[)([ xX])\]/.exec(line.text) ?? []
  if (!lead || view.state.readOnly) return false
  const from = line.from + lead.length
  view.dispatch({ changes: { from, to: from + 1, insert: tick === ' ' ? 'x' : ' ' }, userEvent: 'input' })
  return true
}

export class TaskBox extends WidgetType {
  readonly #done: boolean
  readonly #label: string

  constructor(done: boolean, label: string) {
    super()
    this.#done = done
    this.#label = label
  }

  override eq(other: TaskBox) {
    return this.#done === other.#done && this.#label === other.#label
  }

  toDOM(view: EditorView) {
    const marker = document.createElement('span')
    marker.className = 'cm-marker'
    const box = marker.appendChild(document.createElement('input'))
    Object.assign(box, { type: 'checkbox', checked: this.#done, tabIndex: -1, ariaLabel: this.#label })
    // The caret stays where it is, and only the document decides whether the box is ticked.
    box.onmousedown = (event) => event.preventDefault()
    box.onclick = () => toggleTask(view, view.posAtDOM(marker))
    return marker
  }
}
