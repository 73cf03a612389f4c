// Yjs replicas driven from Python: one JSON request a line in, one JSON reply a line out.
import { createInterface } from 'node:readline'
import * as Y from 'yjs'

const ROOTS = ['rows', 'cells']
const replicas = new Map()
const bytes = (hex) => Buffer.from(hex, 'hex')
const hex = (data) => Buffer.from(data).toString('hex')
const units = (text, points) => [...text].slice(0, points).join('').length

const mapsOf = (doc) => Object.fromEntries(ROOTS.map((root) => [root, doc.getMap(root).toJSON()]))

function updateFrom(name, edit) {
  const replica = replicas.get(name)
  const updates = []
  const collect = (update) => updates.push(update)
  replica.doc.on('update', collect)
  edit(replica)
  replica.doc.off('update', collect)
  return hex(Y.mergeUpdates(updates))
}

function replace(name, start, end, inserted) {
  return updateFrom(name, ({ doc, text, undo }) => {
    doc.transact(() => {
      text.delete(start, end - start)
      text.insert(start, inserted)
    }, 'typed')
    undo.stopCapturing()
  })
}

const actions = {
  open(name, client) {
    const doc = new Y.Doc()
    doc.clientID = client
    const text = doc.getText('content')
    const scope = [text, ...ROOTS.map((root) => doc.getMap(root))]
    replicas.set(name, { doc, text, undo: new Y.UndoManager(scope, { trackedOrigins: new Set(['typed']) }) })
  },
  text: (name) => replicas.get(name).text.toString(),
  apply: (name, update) => Y.applyUpdate(replicas.get(name).doc, bytes(update)),
  vector: (name) => hex(Y.encodeStateVector(replicas.get(name).doc)),
  since: (name, vector) => hex(Y.encodeStateAsUpdate(replicas.get(name).doc, bytes(vector))),
  splice(name, start, end, inserted) {
    const text = actions.text(name)
    return replace(name, units(text, start), units(text, end), inserted)
  },
  spliceUnits: replace,
  maps: (name) => mapsOf(replicas.get(name).doc),
  set: (name, root, key, value) =>
    updateFrom(name, ({ doc, undo }) => {
      const map = doc.getMap(root)
      doc.transact(() => (value === null ? map.delete(key) : map.set(key, value)), 'typed')
      undo.stopCapturing()
    }),
  undo: (name) => updateFrom(name, ({ undo }) => undo.undo()),
  redo: (name) => updateFrom(name, ({ undo }) => undo.redo()),
  merge: (updates) => hex(Y.mergeUpdates(updates.map(bytes))),
  load(updates, asMaps) {
    const doc = new Y.Doc()
    const text = doc.getText('content')
    for (const update of updates) Y.applyUpdate(doc, bytes(update))
    if (doc.store.pendingStructs || doc.store.pendingDs) throw new Error('Part of an update is held back')
    return [asMaps ? mapsOf(doc) : text.toString(), hex(Y.encodeStateAsUpdate(doc))]
  },
}

for await (const line of createInterface({ input: process.stdin })) {
  const [action, ...parameters] = JSON.parse(line)
  try {
    console.log(JSON.stringify({ result: actions[action](...parameters) ?? null }))
  } catch (error) {
    console.log(JSON.stringify({ error: error.stack }))
  }
}
