export type Span = [start: number, end: number]

const NEAR = 120
const SPANS_PER_WORD = 200

/** Russian is often typed with е in place of ё. */
export const patternOf = (word: string) =>
  word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/[её]/gi, '[её]')

function spansOf(text: string, word: string): Span[] {
  // A word counts inside another only where it starts none.
  for (const start of ['(?<![\\p{L}\\p{N}])', '']) {
    const spans: Span[] = []
    for (const found of text.matchAll(new RegExp(start + patternOf(word), 'giu'))) {
      if (spans.push([found.index, found.index + found[0].length]) === SPANS_PER_WORD) break
    }
    if (spans.length) return spans
  }
  return []
}

/** Where words stand in a text, in order and with no overlaps, and the first place that has most of them close by. */
export function placesOf(text: string, words: string[]): { spans: Span[]; best?: Span } {
  const places = words
    .flatMap((word) => spansOf(text, word).map((span) => ({ word, span })))
    .sort((a, b) => a.span[0] - b.span[0] || b.span[1] - a.span[1])
  const spans: Span[] = []
  let best: Span | undefined
  let most = 0
  for (const [index, { span }] of places.entries()) {
    if (span[0] < (spans.at(-1)?.[1] ?? 0)) continue
    spans.push(span)
    const near = places.slice(index, index + NEAR).filter((other) => other.span[0] - span[0] <= NEAR)
    const count = new Set(near.map(({ word }) => word)).size
    if (count > most) [best, most] = [span, count]
  }
  return { spans, best }
}
