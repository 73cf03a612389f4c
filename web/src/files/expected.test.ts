import { expect, test } from 'vitest'
import { expectedFiles } from './expected'

function after(stored, ...commands) {
  const entries = Object.entries(stored).map(([id, path]) => [
    id,
    { path, kind: path.includes('.') ? 'text' : 'folder', trashed: false, trashed_with: null },
  ])
  const pending = commands.map((command) => ({ id: 'c', at: 0, command: { project_id: 'p', ...command } }))
  const files = [...expectedFiles(new Map(entries), 'p', pending).values()]
  return files.flatMap((file) => (file.trashed ? [] : file.path)).sort()
}

const TREE = { a: 'A', note: 'A/note.md', b: 'B' }

test('a new path makes its folders, and a taken name gets a number', () => {
  const create = (file_id, path) => ({ type: 'file.create', file_id, path })
  expect(after(TREE, create('x', 'a/Note.md'), create('y', 'B/C/ d.md'))).toEqual([
    'A',
    'A/Note 2.md',
    'A/note.md',
    'B',
    'B/C',
    'B/C/d.md',
  ])
})

test('a folder moves with what it holds, and never into itself', () => {
  const move = (file_id, folder_id) => ({ type: 'file.move', file_id, folder_id })
  expect(after(TREE, move('a', 'b'), move('b', 'a'))).toEqual(['B', 'B/A', 'B/A/note.md'])
})

test('a restored folder brings back only what went to the trash with it', () => {
  const [trash, restore] = ['file.delete', 'file.restore'].map((type) => (file_id) => ({ type, file_id }))
  const tree = { ...TREE, old: 'A/old.md' }
  expect(after(tree, trash('old'), trash('a'))).toEqual(['B'])
  expect(after(tree, trash('old'), trash('a'), restore('a'))).toEqual(['A', 'A/note.md', 'B'])
})

test('a command that the index already shows changes nothing', () => {
  const create = { type: 'file.create', file_id: 'note', path: 'note.md' }
  expect(after(TREE, create, { type: 'file.move', file_id: 'note', folder_id: 'a' })).toEqual(after(TREE))
})
