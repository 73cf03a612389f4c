import type * as Y from 'yjs'

export type Span = [client: number, clock: number, length: number]

/**
 * The ids of the characters from `start` up to `end`, in reading order. Neighbouring runs are joined, so
 * the result does not depend on how a replica happens to have split them.
 */
export function spansOf(text: Y.Text, start: number, end: number): Span[] {
  const spans: Span[] = []
  let index = 0
  for (let item = text._start; item && index < end; item = item.right) {
    if (item.deleted || !item.countable) continue
    const skipped = Math.max(start - index, 0)
    const length = Math.min(end - index, item.length) - skipped
    index += item.length
    if (length <= 0) continue
    const clock = item.id.clock + skipped
    const last = spans.at(-1)
    if (last && last[0] === item.id.client && last[1] + last[2] === clock) last[2] += length
    else spans.push([item.id.client, clock, length])
  }
  return spans
}
