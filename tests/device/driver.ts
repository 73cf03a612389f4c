/** Runs browsers for the Python tests. Each line of input is a call, and each line of output an answer. */

import { createInterface } from 'node:readline'
import type * as Y from 'yjs'
import { type Replica, type SendOptions, spansOf } from '../../sync/client/src/index.ts'
import { Browser, type Command, type StoreFault, type Tab } from '../../sync/client/test/browser.ts'

import { exportStore, importStore, type Stored } from './stored.ts'

type Roots = Record<string, string | Record<string, string>>

function rootsOf(doc: Y.Doc): Roots {
  const written = [...doc.share].filter(([, root]) => root._map.size || root._start)
  const roots = written.map(([name, root]) => [
    name,
    root._map.size ? doc.getMap(name).toJSON() : doc.getText(name).toString(),
  ])
  return Object.fromEntries(roots)
}

/** Answers here are one part of plain text. */
function answersOf(page: Y.Doc) {
  const messages = [...page.getMap<string>('messages').values()].map((json) => JSON.parse(json))
  return messages
    .filter(({ role }) => role === 'assistant')
    .map(({ id, status }) => {
      const start = JSON.parse(page.getMap<string>('parts').get(`${id}:0`) ?? '{}').text ?? ''
      return { id, status, text: start + page.getText(`${id}:0`).toString() }
    })
}

class Page {
  #tab: Tab
  #replicas = new Map<string, Replica>()
  #history: Record<string, { status: string; text: string }[]> = {}

  constructor(tab: Tab) {
    this.#tab = tab
  }

  freeze = () => this.#tab.freeze()
  thaw = () => this.#tab.thaw()
  crash = () => this.#tab.crash()
  close = () => this.#tab.device.close()
  wake = () => this.#tab.device.wake()
  now = () => this.#tab.device.now()
  keep = (docs: string[]) => this.#tab.device.keep(docs)
  send = (command: Command, options: SendOptions) => this.#tab.device.send(command, options)
  announce = (doc: string, state: Record<string, unknown> | null) => this.#replica(doc).announce(state)
  upload = (name: string, text: string) => this.#tab.device.upload(new Blob([text]), { name })
  history = () => this.#history

  view() {
    const { status, outbox, returned } = this.#tab.device
    return { ...status.get(), outbox: outbox.get(), returned: returned.get() }
  }

  read(doc: string) {
    const { state, peers } = this.#replica(doc)
    return { ...state.get(), doc, roots: rootsOf(state.get().doc), peers: peers.get() }
  }

  /** Keeps every status and text that the answers on a page are shown with from now on. */
  record(page: string) {
    const { state } = this.#replica(page)
    const note = () => {
      for (const { id, status, text } of answersOf(state.get().doc)) {
        this.#history[id] ??= []
        const last = this.#history[id].at(-1)
        if (last?.status !== status || last?.text !== text) this.#history[id].push({ status, text })
      }
    }
    const follow = () => {
      state.get().doc.on('update', note)
      note()
    }
    state.subscribe(follow)
    follow()
  }

  /** Types after `anchor`, or at the start if that is not there. */
  type(doc: string, words: string, anchor: string) {
    const text = this.#text(doc)
    const at = text.toString().indexOf(anchor)
    text.insert(at < 0 ? 0 : at + anchor.length, words)
  }

  erase(doc: string, words: string) {
    const text = this.#text(doc)
    const at = text.toString().indexOf(words)
    if (at >= 0) text.delete(at, words.length)
    return at >= 0
  }

  sendDraft(doc: string, chat: string) {
    const draft = this.#text(doc)
    const text = draft.toString()
    if (!text) return null
    const spans = spansOf(draft, 0, text.length)
    const command = { type: 'message.send', chat_id: chat, text, draft: { doc, spans } }
    return { id: this.send(command, { lane: chat, with: () => draft.delete(0, text.length) }), text, spans }
  }

  #replica(doc: string): Replica {
    const replica = this.#replicas.get(doc) ?? this.#tab.device.open(doc)
    this.#replicas.set(doc, replica)
    return replica
  }

  #text(doc: string): Y.Text {
    return this.#replica(doc).state.get().doc.getText('content')
  }
}

class Profile {
  #browser: Browser

  constructor(options: Browser['options']) {
    this.#browser = new Browser(options)
  }

  tab = async () => register(new Page(await this.#browser.tab()))
  wipe = () => this.#browser.wipe()
  exportStore = () => exportStore(this.#browser.name)
  importStore = (stored: Stored) => importStore(this.#browser.name, stored)

  fail(fault: StoreFault) {
    this.#browser.fault = fault
  }

  async size() {
    const { outbox, heads, logs } = await this.#browser.rows()
    const bytes = logs.flat().reduce((sum, update) => sum + update.length, 0)
    return { outbox: outbox.length, heads: heads.length, logs: logs.length, bytes }
  }
}

const objects = new Map<number, object>()
let handles = 0

function register(object: object): number {
  objects.set(handles, object)
  return handles++
}

register({
  browser: (options: Browser['options']) => register(new Profile(options)),
  forget: (handle: number) => objects.delete(handle),
  shiftClock(seconds: number) {
    const now = Date.now
    Date.now = () => now() + seconds * 1000
  },
})

createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const { call, handle, method, values } = JSON.parse(line)
    const target = objects.get(handle) as Record<string, (...values: unknown[]) => unknown>
    try {
      console.log(JSON.stringify({ call, result: (await target[method](...values)) ?? null }))
    } catch (error) {
      console.log(JSON.stringify({ call, error: (error as Error).stack }))
    }
  })
  .on('close', () => process.exit())
