import * as Y from 'yjs'
import type { Person } from '../../api.generated'

export interface Cursor {
  anchor: number
  head: number
}

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0
const fields = (value: unknown) => Object(value) as Record<string, unknown>

/** Rebuilds the position from checked parts: Yjs would create any root type that a peer names. */
function indexOf(position: unknown, text: Y.Text): number | null {
  const { item, tname, assoc } = fields(position)
  const { client, clock } = fields(item)
  const side = typeof assoc === 'number' && assoc < 0 ? -1 : 0
  if (item == null) return tname !== 'content' ? null : side < 0 ? 0 : text.length
  if (!text.doc || !isCount(client) || !isCount(clock)) return null
  const relative = new Y.RelativePosition(null, null, Y.createID(client, clock), side)
  const found = Y.createAbsolutePositionFromRelativePosition(relative, text.doc)
  return found?.type === text ? found.index : null
}

/** Where a peer's cursor is, or null if its state is malformed or names text that has not arrived yet. */
export function readCursor(state: unknown, text: Y.Text): Cursor | null {
  const cursor = fields(fields(state).cursor)
  const [anchor, head] = [indexOf(cursor.anchor, text), indexOf(cursor.head, text)]
  return anchor === null || head === null ? null : { anchor, head }
}

/** The state that stock Yjs editors read. They need absent parts to be null, which `relativePositionToJSON` drops. */
export function writeCursor({ anchor, head }: Cursor, text: Y.Text): Record<string, unknown> {
  const at = (index: number) => JSON.parse(JSON.stringify(Y.createRelativePositionFromTypeIndex(text, index)))
  return { cursor: { anchor: at(anchor), head: at(head) } }
}

export const isAgent = (person: Person) => person.id === 'agent'

/** Each is dark enough to carry white text. */
const COLOURS = ['#0f766e', '#be185d', '#b45309', '#0369a1', '#4d7c0f', '#c2410c', '#a21caf']
const AGENT_COLOUR = '#5b54d6'

/** The same on every device, so that people can refer to a cursor by its colour. */
export function colourOf(person: Person): string {
  if (isAgent(person)) return AGENT_COLOUR
  const sum = [...person.id].reduce((total, character) => total + character.charCodeAt(0), 0)
  return COLOURS[sum % COLOURS.length] ?? AGENT_COLOUR
}
