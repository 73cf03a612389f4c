import { expect, test } from 'vitest'
import { stitch } from './stitch'

const piece = (text: unknown, offset: unknown) => ({ preview: { text, offset } })

test('overlapping pieces join', () => {
  expect(stitch(piece('lo 😀 wor', 3), { start: 0, text: 'Hello 😀' })).toEqual({
    start: 0,
    text: 'Hello 😀 wor',
  })
})

test('after a gap the text starts again, and goes on from there', () => {
  const late = stitch(piece('world', 600), { start: 0, text: 'Hello' })
  expect(stitch(piece('ld again', 603), late ?? undefined)).toEqual({ start: 600, text: 'world again' })
})

test.each([{}, { preview: null }, piece(1, 0), piece('a', '0'), piece('a', -1)])(
  '%j has no piece',
  (state) => {
    expect(stitch(state)).toBeNull()
  },
)
