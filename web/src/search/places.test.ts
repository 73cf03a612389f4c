import { expect, test } from 'vitest'
import { placesOf } from './places'

test('the best place is where the words stand together', () => {
  const text = `A red door. ${'filler '.repeat(40)}The red fox.`
  expect(placesOf(text, ['fox', 'RED']).best?.[0]).toBe(text.lastIndexOf('red'))
})

test('pattern syntax is text, and е stands for ё', () => {
  expect(placesOf('ЁЛКА (a+b) aab', ['елка', '(a+b']).spans).toEqual([
    [0, 4],
    [5, 9],
  ])
})

test('a word is marked inside another only if it starts none', () => {
  expect(placesOf('concat cat', ['cat']).spans).toEqual([[7, 10]])
  expect(placesOf('concat', ['cat', 'conc']).spans).toEqual([[0, 4]])
})
