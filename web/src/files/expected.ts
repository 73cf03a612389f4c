import type { FileEntry } from '../api.generated'
import type { Command } from '../sync/commands'
import { isWithin, join, nameOf, parentOf } from './paths'

export interface File extends FileEntry {
  id: string
  /** The command that uploads this file, while the server does not have it. */
  awaits?: string
  /** A folder that a pending path implies. The server has yet to give it an id. */
  implied?: boolean
}

export interface Queued {
  id: string
  command: Command
  at: number
}

const TOP = { path: '', trashed: false }

/** A project's tree as it will be once the pending commands are done. Drawing a done one again changes nothing. */
export function expectedFiles(stored: ReadonlyMap<string, FileEntry>, project: string, pending: Queued[]) {
  const files = new Map<string, File>()
  for (const [id, entry] of stored) files.set(id, { id, ...entry })
  if (!pending.length) return files
  const live = new Map<string, File>()
  for (const file of files.values()) if (!file.trashed) live.set(file.path.toLowerCase(), file)

  function add(id: string, path: string, fields: Partial<File>) {
    const blank = { created: 0, kind: 'text', trashed: false, trashed_with: null, blob: null } as const
    const file = { ...blank, ...fields, id, path }
    files.set(id, file)
    live.set(path.toLowerCase(), file)
    return file
  }

  function folderAt(path: string): string {
    const found = live.get(path.toLowerCase())
    if (!path || found?.kind === 'folder') return found?.path ?? ''
    return add(`implied:${files.size}`, freePath(path), { kind: 'folder', implied: true }).path
  }

  /** As on the server, the folders above a path are made, and a name that is taken gets a number. */
  function freePath(wanted: string, self?: File): string {
    const names = wanted.split('/').map((name) => name.trim())
    const cleaned = names.filter((name) => name && name !== '.').join('/')
    const folder = folderAt(parentOf(cleaned))
    for (let number = 1; ; number++) {
      const path = join(
        folder,
        nameOf(cleaned).replace(/(?<=.)(\.[^.]+)?$/, number > 1 ? ` ${number}$&` : '$&'),
      )
      if ((live.get(path.toLowerCase()) ?? self) === self) return path
    }
  }

  function relocate(top: File, path: string, trashed: boolean) {
    const from = top.path
    const goesAlong = (file: File) =>
      file.trashed === top.trashed &&
      isWithin(file.path, from) &&
      (!top.trashed || file.trashed_with === (top.trashed_with ?? top.id))
    const moved = top.kind === 'folder' ? [...files.values()].filter((f) => f === top || goesAlong(f)) : [top]
    for (const file of moved) if (!file.trashed) live.delete(file.path.toLowerCase())
    for (const file of moved) {
      file.path = path + file.path.slice(from.length)
      file.trashed = trashed
      file.trashed_with = trashed && file !== top ? top.id : null
      if (!trashed) live.set(file.path.toLowerCase(), file)
    }
  }

  function move(file: File, path: string) {
    if (!file.trashed && !(file.kind === 'folder' && isWithin(parentOf(path), file.path)))
      relocate(file, freePath(path, file), false)
  }

  for (const { id, command, at: created } of pending) {
    const file = 'file_id' in command ? files.get(command.file_id ?? '') : undefined
    const folder = 'folder_id' in command && command.folder_id ? files.get(command.folder_id) : TOP
    if (!file) {
      if (command.type === 'file.create' && command.project_id === project)
        add(command.file_id, freePath(command.path), { created, kind: command.kind ?? 'text' })
      if (command.type === 'file.upload' && command.project_id === project && folder && !folder.trashed)
        add(command.file_id, freePath(join(folder.path, command.path)), { created, kind: 'blob', awaits: id })
    } else if (command.type === 'file.rename') move(file, command.path)
    else if (command.type === 'file.move') {
      if (folder && !folder.trashed) move(file, join(folder.path, nameOf(file.path)))
    } else if (command.type === 'file.delete' && !file.trashed) relocate(file, file.path, true)
    else if (command.type === 'file.restore' && file.trashed) relocate(file, freePath(file.path), false)
  }
  return files
}
