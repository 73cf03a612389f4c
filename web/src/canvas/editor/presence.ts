import { EditorSelection, type EditorState, type Extension, StateEffect, StateField } from '@codemirror/state'
import {
  Decoration,
  EditorView,
  type LayerMarker,
  layer,
  RectangleMarker,
  ViewPlugin,
} from '@codemirror/view'
import type { Replica } from '@plait/sync'
import type * as Y from 'yjs'
import type { Person } from '../../api.generated'
import { type Cursor, colourOf, isAgent, readCursor, writeCursor } from './cursors'
import { isRemote } from './exactText'
import { type Ghost, ghosts, setGhosts } from './ghosts'
import { stitch, type Written } from './stitch'

interface Shown extends Cursor {
  name: string
  colour: string
  agent: boolean
}

const setCursors = StateEffect.define<Shown[]>()

const cursors = StateField.define<Shown[]>({
  create: () => [],
  update(shown, tr) {
    const fresh = tr.effects.find((effect) => effect.is(setCursors))
    if (fresh) return fresh.value
    if (!tr.docChanged || !shown.length) return shown
    return shown.map((cursor) => ({
      ...cursor,
      anchor: tr.changes.mapPos(cursor.anchor, 1),
      head: tr.changes.mapPos(cursor.head, 1),
    }))
  },
  provide: (field) =>
    EditorView.decorations.from(field, (shown) =>
      Decoration.set(
        shown
          .filter(({ anchor, head }) => anchor !== head)
          .map(({ anchor, head, colour }) =>
            Decoration.mark({ class: 'cm-peer-selection', attributes: { style: `--peer:${colour}` } }).range(
              Math.min(anchor, head),
              Math.max(anchor, head),
            ),
          ),
        true,
      ),
    ),
})

/** The passages that other people and the agent are at. */
export const othersAt = (state: EditorState) => [
  ...state.field(cursors).map(({ head }) => ({ from: head, to: head })),
  ...state.field(ghosts),
]

export const othersMoved = ({ state, startState }: { state: EditorState; startState: EditorState }) =>
  state.field(cursors) !== startState.field(cursors) || state.field(ghosts) !== startState.field(ghosts)

class Caret implements LayerMarker {
  readonly #style: string
  readonly #name: string
  readonly #agent: boolean
  readonly #nearRightEdge: boolean

  constructor({ left, top, height }: RectangleMarker, { name, colour, agent }: Shown, width: number) {
    this.#style = `left:${left}px;top:${top}px;height:${height}px;--peer:${colour}`
    this.#name = name
    this.#agent = agent
    this.#nearRightEdge = left > width - 160
  }

  eq(other: Caret) {
    return this.#style === other.#style && this.#name === other.#name
  }

  draw() {
    const caret = document.createElement('div')
    caret.className = 'cm-peer-caret'
    caret.style.cssText = this.#style
    caret.toggleAttribute('data-agent', this.#agent)
    caret.toggleAttribute('data-flipped', this.#nearRightEdge)
    caret.appendChild(document.createElement('span')).textContent = this.#name
    return caret
  }
}

/** Carets float above the text, so they never rewrap a line, break a composition or get read aloud. */
const carets = layer({
  above: true,
  class: 'cm-peer-layer',
  update: (update) =>
    update.viewportChanged ||
    update.state.field(cursors) !== update.startState.field(cursors) ||
    update.selectionSet ||
    update.focusChanged,
  markers: (view) =>
    view.state
      .field(cursors)
      .filter(({ head }) => head >= view.viewport.from && head <= view.viewport.to)
      .flatMap((cursor) =>
        RectangleMarker.forRange(view, '', EditorSelection.cursor(cursor.head)).map(
          (box) => new Caret(box, cursor, view.scrollDOM.clientWidth),
        ),
      ),
})

/** Shows the others' cursors and what the agent is writing, and tells them about this one. */
export function presence(replica: Replica, text: Y.Text, nameOf: (person: Person) => string): Extension {
  const bridge = ViewPlugin.define((view) => {
    let alive = true
    let announced = ''
    const announce = (state: Record<string, unknown>) => {
      const encoded = JSON.stringify(state)
      if (encoded !== announced) replica.announce(state)
      announced = encoded
    }
    // Deferred, because the editor and the shared text agree only once an update has run through both.
    const soon = (action: () => void) => queueMicrotask(() => alive && action())
    let written = new Map<number, Written>()
    const refresh = () =>
      soon(() => {
        const [shown, writing]: [Shown[], Ghost[]] = [[], []]
        const earlier = written
        written = new Map()
        for (const { client, person, state } of replica.peers.get()) {
          const agent = isAgent(person)
          const words = agent && stitch(state, earlier.get(client))
          if (words) written.set(client, words)
          const cursor = readCursor(state, text)
          if (!cursor) continue
          const who = { name: nameOf(person), colour: colourOf(person) }
          const [from, to] = [Math.min(cursor.anchor, cursor.head), Math.max(cursor.anchor, cursor.head)]
          if (words) writing.push({ ...words, ...who, client, from, to })
          else shown.push({ ...cursor, ...who, agent })
        }
        if (
          [shown, writing, view.state.field(cursors), view.state.field(ghosts)].some((list) => list.length)
        ) {
          view.dispatch({ effects: [setCursors.of(shown), setGhosts.of(writing)] })
        }
      })
    const unsubscribe = replica.peers.subscribe(refresh)
    // A font that arrives late moves the text without changing any height that CodeMirror watches.
    document.fonts.addEventListener('loadingdone', refresh)
    announce({ cursor: null })
    refresh()
    return {
      update(update) {
        if (update.transactions.some(isRemote)) refresh()
        if (view.hasFocus && (update.selectionSet || update.docChanged || update.focusChanged)) {
          soon(() => announce(writeCursor(view.state.selection.main, text)))
        }
      },
      destroy() {
        alive = false
        unsubscribe()
        document.fonts.removeEventListener('loadingdone', refresh)
        replica.announce(null)
      },
    }
  })
  return [cursors, carets, ghosts, bridge]
}
