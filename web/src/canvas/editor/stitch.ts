/** The part of the agent's new text that this device has seen. `start` is above 0 if it missed the beginning. */
export interface Written {
  start: number
  text: string
}

/** Adds the piece in a presence state to those before it. Null if the state has no well-formed piece. */
export function stitch(
  state: Record<string, unknown>,
  held: Written = { start: 0, text: '' },
): Written | null {
  const { text, offset } = Object(state.preview) as Record<string, unknown>
  if (typeof text !== 'string' || typeof offset !== 'number' || offset < 0) return null
  const overlap = offset - held.start
  if (overlap < 0 || overlap > held.text.length) return { start: offset, text }
  return { start: held.start, text: held.text.slice(0, overlap) + text }
}
