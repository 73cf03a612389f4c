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

/** The file that a link names: as `file:ID`, by its path from the file at `from`, or by its path in the project. */
export function linkedFile(address: string, files: readonly FileRef[], from = ''): FileRef | undefined {
  const target = address.replace(/^file:/, '')
  const [named] = target.split('#')
  const at = (wanted: string) => files.find(({ path }) => path === wanted || encodeURI(path) === wanted)
  return (
    files.find(({ id }) => id === named) ??
    at(beside(from, target)) ??
    (from ? (at(beside(encodeURI(from), target)) ?? at(beside('', target))) : undefined)
  )
}

/** The project's picture that an address names. A new version has a new `src`, so it shows at once. */
export function linkedPicture(address: string, files: readonly FileRef[], from = '') {
  const file = safeUrl(address) ? undefined : linkedFile(address, files, from)
  if (!file || !isImage(file.path)) return undefined
  return { path: file.path, src: contentUrl(file.id, { version: file.blob?.version }) }
}
