/** Operations on encoded Yjs updates. */

import * as Y from 'yjs'

const MERGED_AT_ONCE = 16

export function applyAll(doc: Y.Doc, updates: Uint8Array[], origin?: unknown): Y.Doc {
  const apply = () => {
    for (const update of updates) Y.applyUpdate(doc, update)
  }
  Y.transact(doc, apply, origin, false)
  return doc
}

export function docFrom(updates: Uint8Array[]): Y.Doc {
  return applyAll(new Y.Doc(), updates)
}

/** `Y.mergeUpdates` is quadratic in the number of updates, so many are merged as a tree. */
export function merge(updates: Uint8Array[]): Uint8Array {
  if (updates.length <= MERGED_AT_ONCE) return Y.mergeUpdates(updates)
  const half = updates.length >> 1
  return Y.mergeUpdates([merge(updates.slice(0, half)), merge(updates.slice(half))])
}

/** Whether some of what was applied builds on something that never was. */
export function hasGaps(doc: Y.Doc): boolean {
  return doc.store.pendingStructs !== null || doc.store.pendingDs !== null
}

/** What `log` holds beyond a server that has `vector`, and whose `update` lists all its deletions. */
export function surplus(log: Uint8Array[], vector: Uint8Array, update: Uint8Array): Uint8Array | null {
  const doc = docFrom(log)
  const theirs = Y.decodeStateVector(vector)
  const ours = Y.decodeStateVector(Y.encodeStateVector(doc))
  const ahead = [...ours].some(([client, clock]) => clock > (theirs.get(client) ?? 0))
  const deletions = Y.mergeDeleteSets([Y.decodeUpdate(update).ds])
  if (!ahead && Y.equalDeleteSets(Y.createDeleteSetFromStructStore(doc.store), deletions)) return null
  return Y.encodeStateAsUpdate(doc, vector)
}

/** The text as its author saw it. Typing whose place is unknown follows on a line of its own. */
export function textOf(updates: Uint8Array[]): string {
  const doc = docFrom(updates)
  const pending = doc.store.pendingStructs
  const unplaced = (pending ? Y.decodeUpdateV2(pending.update).structs : [])
    .map((struct) =>
      struct instanceof Y.Item && struct.content instanceof Y.ContentString ? struct.content.str : '',
    )
    .join('')
  return [doc.getText('content').toString(), unplaced].filter(Boolean).join('\n')
}
