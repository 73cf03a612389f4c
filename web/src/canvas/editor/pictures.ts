import { Facet } from '@codemirror/state'
import { type EditorView, WidgetType } from '@codemirror/view'

/** Where the project's picture that an address names is served, if there is one. */
export const pictureSource = Facet.define<(address: string) => string | undefined>()

export class Picture extends WidgetType {
  readonly #src: string
  readonly #alt: string

  constructor(src: string, alt: string) {
    super()
    this.#src = src
    this.#alt = alt
  }

  override eq(other: Picture) {
    return this.#src === other.#src && this.#alt === other.#alt
  }

  toDOM(view: EditorView) {
    const image = Object.assign(new Image(), { src: this.#src, alt: this.#alt, className: 'cm-picture' })
    image.onload = () => view.requestMeasure()
    return image
  }

  override ignoreEvent() {
    return false
  }
}
