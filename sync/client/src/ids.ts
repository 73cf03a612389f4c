import { uuidv4 } from 'lib0/random'

/** A random UUID. `crypto.randomUUID` is missing on plain-http origins. */
export function newId(): string {
  return uuidv4()
}

/** The server closes a socket that names a malformed document, so such a name never gets that far. */
export function checkDocId(doc: string): void {
  if (!/^[a-z0-9:-]{1,100}$/.test(doc)) {
    throw new RangeError(`"${doc}" is not a document id. Use up to 100 of a-z, 0-9, ":" and "-".`)
  }
}
