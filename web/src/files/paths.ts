export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1)

/** The folder that holds a path. The top is the empty path. */
export const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')))

export const join = (folder: string, name: string) => (folder ? `${folder}/${name}` : name)

export const isWithin = (path: string, folder: string) =>
  `${path}/`.toLowerCase().startsWith(`${folder}/`.toLowerCase())

let collator: Intl.Collator | undefined

/** As people sort: "Note 2" comes before "Note 10". Making the collator takes milliseconds, so it waits for its first use. */
export function byName(a: string, b: string): number {
  collator ??= new Intl.Collator(undefined, { numeric: true })
  return collator.compare(a, b)
}

/** The folders above a path, nearest first. */
export function ancestors(path: string): string[] {
  const parent = parentOf(path)
  return parent ? [parent, ...ancestors(parent)] : []
}
