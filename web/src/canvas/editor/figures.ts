import { type EditorView, WidgetType } from '@codemirror/view'
import { drawingOf, recentDrawing, svgAddress } from '../../markdown/drawings'
import { useStrings } from '../../markdown/strings'
import { dark } from '../../ui/theme'

export type FigureKind = 'inline' | 'display' | 'diagram'

/** A diagram takes longer to draw than a key takes to follow the last. */
const TYPING_PAUSE_MS = 250

let typesetter: typeof import('../../markdown/typeset') | undefined

/** What each element on the page is to show, and how it stops following the theme. */
const mounted = new WeakMap<HTMLElement, { figure: Figure; stop(): void }>()

/** A formula or a Mermaid diagram, drawn. Until it can be, it shows its source, unless that is `open` above it. */
export class Figure extends WidgetType {
  constructor(
    readonly kind: FigureKind,
    readonly source: string,
    readonly open: boolean,
  ) {
    super()
  }

  override eq({ kind, source, open }: Figure) {
    return this.kind === kind && this.source === source && this.open === open
  }

  toDOM(view: EditorView) {
    const dom = document.createElement('span')
    dom.className = `cm-figure cm-figure-${this.kind}`
    const show = () => mounted.get(dom)?.figure.show(dom, view)
    mounted.set(dom, { figure: this, stop: dark.subscribe(show) })
    void show()
    return dom
  }

  override updateDOM(dom: HTMLElement, view: EditorView) {
    const held = mounted.get(dom)
    if (held?.figure.kind !== this.kind || !(held.figure.open || this.open)) return false
    held.figure = this
    const show = () => mounted.get(dom)?.figure === this && this.show(dom, view)
    setTimeout(show, this.kind === 'diagram' && this.open ? TYPING_PAUSE_MS : 0)
    return true
  }

  override destroy(dom: HTMLElement) {
    mounted.get(dom)?.stop()
    mounted.delete(dom)
  }

  override ignoreEvent() {
    return false
  }

  private async show(dom: HTMLElement, view: EditorView) {
    if (this.#fill(dom)) return view.requestMeasure()
    // While the source is being typed it is often invalid, and the last good picture stays.
    if (!this.open) dom.innerHTML = '<code class="cm-formula"></code>'
    dom.querySelector('.cm-formula')?.replaceChildren(this.open ? '' : this.source)
    try {
      if (this.kind === 'diagram') await drawingOf(this.source, dark.get())
      else typesetter = await import('../../markdown/typeset')
    } catch (error) {
      const [cause] = (error as Error).message.split('\n')
      if (mounted.get(dom)?.figure === this) dom.dataset.fault = `${useStrings.get().brokenDiagram} ${cause}`
    }
    if (mounted.get(dom)?.figure === this) this.#fill(dom)
    view.requestMeasure()
  }

  /** False if the picture is not at hand. */
  #fill(dom: HTMLElement): boolean {
    if (this.kind === 'diagram') {
      const drawing = recentDrawing(this.source, dark.get())
      if (!drawing) return false
      const [image, src] = [new Image(drawing.width, drawing.height), svgAddress(drawing.svg)]
      dom.replaceChildren(Object.assign(image, { src, alt: useStrings.get().diagram, draggable: false }))
    } else {
      const html = typesetter?.typeset(this.source, this.kind === 'display')
      if (!html) return false
      dom.innerHTML = html
    }
    delete dom.dataset.fault
    return true
  }
}
