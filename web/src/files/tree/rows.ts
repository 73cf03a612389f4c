import type { File } from '../expected'
import { byName, nameOf, parentOf } from '../paths'

/** A line of the tree: a file, a folder, or the fold that holds a folder's names that start with a dot. */
export interface Row {
  key: string
  file?: File
  /** How many names the fold holds. */
  hidden?: number
  /** The folder that holds this line. */
  folder: string
  /** What opens it: a folder's path, or `foldOf` its folder. */
  opens?: string
  open?: boolean
  level: number
  position: number
  siblings: number
}

export const foldOf = (folder: string) => `${folder}/.`

/** Looks up a folder's content, folders first. Only the folders that are asked for get sorted. */
export function contentsOf(files: Iterable<File>): (folder: string) => File[] {
  const groups = Map.groupBy(files, (file) => (file.trashed ? null : parentOf(file.path)))
  const sorted = new Set<string>()
  return (folder) => {
    const group = groups.get(folder) ?? []
    if (!sorted.has(folder))
      group.sort(
        (a, b) => Number(b.kind === 'folder') - Number(a.kind === 'folder') || byName(a.path, b.path),
      )
    sorted.add(folder)
    return group
  }
}

export const isHidden = (path: string) => nameOf(path).startsWith('.')

export function rowsOf(contents: (folder: string) => File[], opened: ReadonlySet<string>): Row[] {
  const rows: Row[] = []
  function list(files: File[], folder: string, level: number, folded: File[] = []) {
    const place = { folder, level, siblings: files.length + Math.sign(folded.length) }
    files.forEach((file, index) => {
      const opens = file.kind === 'folder' ? file.path : undefined
      const open = opens === undefined ? undefined : opened.has(opens)
      rows.push({ ...place, key: file.id, file, opens, open, position: index + 1 })
      if (open) enter(file.path, level + 1)
    })
    if (!folded.length) return
    const opens = foldOf(folder)
    const open = opened.has(opens)
    rows.push({ ...place, key: opens, hidden: folded.length, opens, open, position: place.siblings })
    if (open) list(folded, folder, level + 1)
  }
  function enter(folder: string, level: number) {
    const { shown = [], folded } = Object.groupBy(contents(folder), ({ path }) =>
      isHidden(path) ? 'folded' : 'shown',
    )
    list(shown, folder, level, folded)
  }
  enter('', 1)
  return rows
}
