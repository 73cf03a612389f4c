// The y-websocket client, driven from Python: one JSON request a line in, one JSON reply a line out.
import { createInterface } from 'node:readline'
import { WebsocketProvider } from 'y-websocket'
import * as Y from 'yjs'

const [url, file, token] = process.argv.slice(2)
const doc = new Y.Doc()
const text = doc.getText('content')
const provider = new WebsocketProvider(url, file, doc, { params: { token }, disableBc: true })
let closed = null
provider.on('closed', (event) => {
  closed = event
})

const actions = {
  text: () => text.toString(),
  client: () => doc.clientID,
  synced: () => provider.synced,
  closed: () => closed,
  states: () => Object.fromEntries(provider.awareness.getStates()),
  announce: (state) => provider.awareness.setLocalState(state),
  insert: (at, inserted) => text.insert(at, inserted),
  delete: (at, length) => text.delete(at, length),
  disconnect: () => provider.disconnect(),
  connect: () => provider.connect(),
  // The edit leaves before the editor has been asked for its backlog.
  connectAndType(inserted) {
    provider.connect()
    provider.ws.addEventListener('open', () => text.insert(text.length, inserted))
  },
  // Unlike disconnect, this says no goodbye, and the editor comes back by itself.
  drop: () => provider.ws.close(),
}

for await (const line of createInterface({ input: process.stdin })) {
  const [action, ...parameters] = JSON.parse(line)
  console.log(JSON.stringify(actions[action](...parameters) ?? null))
}
process.exit()
