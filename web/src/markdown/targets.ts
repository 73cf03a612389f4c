import { contentUrl, isImage } from '../files/content'

export interface FileRef {
  id: string
  path: string
  blob?: { version: number } | null
}

const SAFE_SCHEMES = ['https:', 'http:', 'mailto:']

/** The address as a browser would read it, if it is absolute and safe to open. */
export function safeUrl(address: string): URL | null {
  try {
    const url = new URL(address)
    return SAFE_SCHEMES.includes(url.protocol) ? url : null
  } catch {
    return null
  }
}

/** The path that an address means when it stands in the file at `from`. */
function beside(from: string, address: string): string {
  const names = address.startsWith('/') ? [] : from.split('/').slice(0, -1)
  for (const name of address.split('/')) {
    if (name === '..') names.pop()
    else if (name && name !== '.') names.push(name)
  }
  return names.join('/')
}

const byPath = new WeakMap<readonly FileRef[], Map<string, FileRef>>()

/** A text has many links and a project many files, so they are indexed once. */
export function fileAt(path: string, files: readonly FileRef[]): FileRef | undefined {
  const index = byPath.get(files) ?? new Map(files.toReversed().map((file) => [file.path, file]))
  byPath.set(files, index)
  return index.get(path)
}

function decoded(address: string): string {
  try {
    return decodeURI(address)
  } catch {
    return address
  }
}

/** The file that a link names: as `file:ID`, by its path from the file at `from`, or by its path in the project. */
export function linkedFile(address: string, files: readonly FileRef[], from = ''): FileRef | undefined {
  const target = address.replace(/^file:/, '')
  const [named] = target.split('#')
  if (safeUrl(address)) return undefined
  const at = (start: string) =>
    fileAt(beside(start, target), files) ?? fileAt(beside(start, decoded(target)), files)
  return files.find(({ id }) => id === named) ?? at(from) ?? at('')
}

/** The project's picture that an address names. A new version has a new `src`, so it shows at once. */
export function linkedPicture(address: string, files: readonly FileRef[], from = '') {
  const file = linkedFile(address, files, from)
  if (!file || !isImage(file.path)) return undefined
  return { path: file.path, src: contentUrl(file.id, { version: file.blob?.version }) }
}
