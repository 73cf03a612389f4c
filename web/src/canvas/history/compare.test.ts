import { expect, test, vi } from 'vitest'
import { compare, folded } from './compare'

// A comparison gives up after a time, which a slow machine must not reach.
vi.useFakeTimers()

const MARKS = { same: ['', ''], removed: ['[-', '-]'], added: ['{+', '+}'] }

const marked = (before: string, after: string, prose = true) =>
  compare(before, after, prose).map(({ pieces }) =>
    pieces.map(({ side, text }) => MARKS[side].join(text)).join(''),
  )

test('prose changes by whole words, and neighbouring words as one phrase', () => {
  expect(marked('Мы едем в старый город завтра утром.', 'Мы едем в новый порт завтра утром.')).toEqual([
    'Мы едем в [-старый город-]{+новый порт+} завтра утром.',
  ])
})

test('a paragraph with little in common shows whole, old then new', () => {
  expect(marked('Top\nThe cat sat on a mat.', 'Top\nRain fell on every roof.')).toEqual([
    'Top',
    '[-The cat sat on a mat.-]',
    '{+Rain fell on every roof.+}',
  ])
})

test('code shows the old line and the new', () => {
  expect(marked('let total = 1\n', 'let total = 2\n', false)).toEqual([
    'let total = [-1-]',
    'let total = {+2+}',
  ])
})

test('line ends and a byte order mark are no difference', () => {
  expect(marked('\ufeffa\r\nb', 'a\nb\n')).toEqual(['a', 'b'])
})

test('long unchanged stretches fold until they are opened', () => {
  const lines = Array.from({ length: 21 }, (_, index) => `line ${index}`)
  const rows = compare(lines.join('\n'), lines.with(10, 'line ten').join('\n'), true)
  const folds = (opened: number[]) => folded(rows, opened).filter((item) => 'count' in item)
  expect(folds([])).toEqual([
    { start: 0, count: 8 },
    { start: 13, count: 8 },
  ])
  expect(folds([0])).toEqual([{ start: 13, count: 8 }])
})
