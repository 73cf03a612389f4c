/** A refused edit to a document of root maps, in a form that its author can keep. */

import * as Y from 'yjs'
import { docFrom } from './updates.ts'

export type Maps = Record<string, Record<string, string>>

const WRITTEN_AT_ONCE = 1000

/** The maps as their author saw them and, as `text`, the values that the edits wrote. Nothing for a text. */
export function mapsOf(log: Uint8Array[], edits: Uint8Array[]): { maps: Maps; text: string } | undefined {
  const written = edits
    .flatMap((edit) => Y.decodeUpdate(edit).structs)
    .flatMap((struct) =>
      struct instanceof Y.Item && struct.content instanceof Y.ContentAny ? struct.content.arr : [],
    )
  if (!written.length) return
  const doc = docFrom([...log, ...edits])
  const names = [...doc.share.keys()]
  return {
    maps: Object.fromEntries(names.map((name) => [name, doc.getMap(name).toJSON()])),
    text: written.join('\n'),
  }
}

/** Writes maps into a document, in edits that each fit in a frame. */
export function writeMaps(doc: Y.Doc, maps: Maps): void {
  for (const [name, values] of Object.entries(maps)) {
    const entries = Object.entries(values)
    while (entries.length) {
      doc.transact(() => {
        for (const [key, value] of entries.splice(0, WRITTEN_AT_ONCE)) doc.getMap(name).set(key, value)
      })
    }
  }
}
