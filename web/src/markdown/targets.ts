export interface FileRef {
  id: string
  path: string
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

/** The file that a link names, as `file:ID` or by its path. */
export function linkedFile(address: string, files: readonly FileRef[]): FileRef | undefined {
  const target = address.replace(/^(file:|\.\/)/, '')
  return files.find(({ id, path }) => id === target || path === target || encodeURI(path) === target)
}
