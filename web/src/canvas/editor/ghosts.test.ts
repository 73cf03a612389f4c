import { EditorState } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import { expect, test } from 'vitest'
import { ySyncAnnotation } from 'y-codemirror.next'
import { ghosts, setGhosts } from './ghosts'

const GHOST = { client: 1, from: 4, to: 7, start: 0, text: 'fresh', name: 'Agent', colour: '' }
const announced = (state: EditorState) => state.update({ effects: setGhosts.of([GHOST]) }).state

/** Whether anything is drawn after a change from elsewhere, and a renewal of the same presence. */
function isDrawnAfter(changes: { from: number; to?: number; insert: string }) {
  const state = announced(EditorState.create({ doc: 'The old text', extensions: ghosts }))
  const changed = announced(state.update({ changes, annotations: ySyncAnnotation.of({}) }).state)
  return changed.facet(EditorView.decorations).some((set) => set.size > 0)
}

test('a ghost goes as its edit lands, though the presence lingers', () => {
  expect(isDrawnAfter({ from: 4, to: 7, insert: 'fresh new' })).toBe(false)
})

test('a ghost stays when someone else types in its passage', () => {
  expect(isDrawnAfter({ from: 5, insert: 'x' })).toBe(true)
})
