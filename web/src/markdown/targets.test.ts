import { expect, test } from 'vitest'
import { linkedFile, safeUrl } from './targets'

test.each(['https://example.com/a', 'http://example.com/', 'mailto:owner@example.com'])(
  '%s may be opened',
  (url) => {
    expect(safeUrl(url)?.href).toBe(url)
  },
)

test.each([
  'javascript:alert(1)',
  ' JaVa\tScript:alert(1)',
  'data:text/html,x',
  'blob:https://example.com/1',
  '//example.com',
  '/api/session',
])('%s may not', (url) => {
  expect(safeUrl(url)).toBeNull()
})

test('a link names a file by id or by path', () => {
  const file = { id: '1', path: 'заметки/a b.md' }
  for (const address of ['file:1', file.path, `./${encodeURI(file.path)}`]) {
    expect(linkedFile(address, [file])).toBe(file)
  }
  expect(linkedFile('file:2', [file])).toBeUndefined()
})

test.each([
  ['a.png', 'near'],
  ['../a.png', 'top'],
  ['/a.png', 'top'],
  ['./b%20c.png', 'spaced'],
  ['My trip/b c.png', 'spaced'],
  ['file:top', 'top'],
  ['missing.png', undefined],
])('in a file, %s is looked for beside it first', (address, id) => {
  const files = [
    { id: 'top', path: 'a.png' },
    { id: 'near', path: 'My trip/a.png' },
    { id: 'spaced', path: 'My trip/b c.png' },
  ]
  expect(linkedFile(address, files, 'My trip/notes.md')?.id).toBe(id)
})
