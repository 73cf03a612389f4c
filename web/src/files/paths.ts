export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1)

/** The folder that holds a path. The top is the empty path. */
export const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')))

export const join = (folder: string, name: string) => (folder ? `${folder}/${name}` : name)

export const isWithin = (path: string, folder: string) =>
  `${path}/`.toLowerCase().startsWith(`${folder}/`.toLowerCase())

/** The folders above a path, nearest first. */
export function ancestors(path: string): string[] {
  const parent = parentOf(path)
  return parent ? [parent, ...ancestors(parent)] : []
}
