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
