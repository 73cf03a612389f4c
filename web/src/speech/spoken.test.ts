import { expect, test } from 'vitest'
import { LONGEST_PIECE, piecesOf } from './spoken'

const said = (markdown: string) => piecesOf(markdown, 'en-US').map(({ text }) => text)
const languages = (markdown: string, usual = 'en-US') => piecesOf(markdown, usual).map((it) => it.language)

test('marks, code blocks, formulas, citations and long addresses are not read', () => {
  const markdown = [
    '## The **plan** 🎉',
    'Run `make` and see [the guide](https://example.com/guide) [1](file:x). Or https://www.example.org/a/b?c=1.',
    '```python\nprint("code")\n```',
    '- one\n- two\n  1. inner',
    'Let $x$ be $\\frac{1}{2}$ here.[^1]',
    '| City | People |\n|---|---|\n| Oslo | 700,000 |',
    '---\n\n[^1]: A note.',
  ].join('\n\n')
  expect(said(markdown)).toEqual([
    'The plan',
    'Run make and see the guide. Or example.org.',
    'one',
    'two',
    'inner',
    'Let x be here.',
    'City, People',
    'Oslo, 700,000',
  ])
  expect(said('```\nonly code\n```')).toEqual([])
})

test.each([
  ['sentences', 'This is one of many sentences. '.repeat(100)],
  ['one sentence', 'a clause that goes on, '.repeat(100).concat('and ends')],
  ['no spaces', '字'.repeat(1000)],
])('a long answer of %s is cut into short pieces, with nothing lost', (_, text) => {
  const pieces = said(text)
  expect(Math.max(...pieces.map((piece) => piece.length))).toBeLessThanOrEqual(LONGEST_PIECE)
  expect(pieces.length).toBeLessThan(text.length / 100)
  expect(pieces.join('').replaceAll(' ', '')).toBe(text.replaceAll(' ', ''))
})

test('the language follows the text and not the browser', () => {
  expect(languages('Запустите Docker и откройте порт.\n\n- 42\n- PostgreSQL')).toEqual(['ru', 'ru', 'ru'])
  expect(languages('Он сказал это вчера. This is what he said.')).toEqual(['ru', 'en'])
  expect(languages('Привіт, це відповідь.\n\nДобре.')).toEqual(['uk', 'uk'])
  expect(languages('Das ist nicht die Antwort.\n\nVoici la réponse pour vous et les autres.')).toEqual([
    'de',
    'fr',
  ])
  expect(languages('これは答えです。')).toEqual(['ja'])
  expect(languages('Here is the answer.', 'ru-RU')).toEqual(['en'])
  expect(languages('Okay.', 'ru-RU')).toEqual(['en'])
  expect(languages('Hej!', 'sv-SE')).toEqual(['sv-SE'])
})
