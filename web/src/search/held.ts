import type { Device } from '@plait/sync'
import type { ChatEntry, FileEntry, Head, Hit, Hits, Message, Part } from '../api.generated'
import { messageText, partsOf } from '../chat/text'
import type { Command } from '../sync/commands'
import { recordsOf } from '../sync/replica'
import type { Asked } from './filters'
import { patternOf, placesOf } from './places'

const [BEFORE, AFTER] = [32, 180]

/** A name, or a text that this device holds. */
export interface Held
  extends Pick<Hit, 'kind' | 'id' | 'title' | 'project' | 'chat' | 'page' | 'author' | 'at'> {
  text?: string
  /** The id of its author. */
  by?: string
}

export interface Listing {
  project: string
  chats: (ChatEntry & { id: string })[]
  files: (Pick<FileEntry, 'path' | 'created' | 'kind' | 'trashed'> & { id: string })[]
}

export async function heldListing(device: Device<Command>, project: string): Promise<Listing> {
  const doc = await device.cached(`project:${project}`)
  const all = <T>(name: string) =>
    doc ? [...recordsOf<T>(doc, name).get()].map(([id, entry]) => ({ ...entry, id })) : []
  return { project, chats: all<ChatEntry>('chats'), files: all<FileEntry>('files') }
}

export function namesIn({ project, chats, files }: Listing): Held[] {
  const common = { project, page: 0, author: '' }
  return [
    ...chats.map(({ id, title, updated, creator }): Held => {
      return { ...common, kind: 'chat', id, chat: id, title, at: updated, by: creator }
    }),
    ...files
      .filter(({ kind, trashed, path }) => kind !== 'folder' && !trashed && !/(^|\/)\.scratch\//i.test(path))
      .map(
        ({ id, path, created }): Held => ({
          ...common,
          kind: 'file',
          id,
          chat: null,
          title: path,
          at: created,
        }),
      ),
  ]
}

/** A file's text, or a chat's messages on every branch, as far as they are among the held `docs`. */
export async function textsOf(device: Device<Command>, name: Held, docs: Set<string>): Promise<Held[]> {
  if (name.kind === 'file') {
    const text = (await device.cached(`file:${name.id}`))?.getText('content').toString()
    return text ? [{ ...name, text }] : []
  }
  const head = await device.cached(`chat:${name.id}`)
  const pages = (head && recordsOf<Head>(head, 'head').get().get('head')?.pages) ?? 0
  const held: Held[] = []
  for (let page = 0; page < pages; page++) {
    const id = `page:${name.id}:${page}`
    const doc = docs.has(id) && (await device.cached(id))
    if (!doc) continue
    const parts = recordsOf<Part>(doc, 'parts').get()
    for (const message of recordsOf<Message>(doc, 'messages').get().values()) {
      const { id, author, at } = message
      const text = messageText(doc, partsOf(message, parts))
      held.push({ ...name, kind: 'message', id, page, at, text, author: author.name, by: author.id })
    }
  }
  return held
}

/** Names first, then the newest. */
export const ranked = (held: Held[]) =>
  held.sort((a, b) => Number('text' in a) - Number('text' in b) || b.at - a.at)

/** The first of `held`, which is ranked, that have every word as it was typed. */
export function findHeld(held: Held[], asked: Asked, me: string): Hits {
  const words = asked.q.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  if (!words.length && asked.q) return { hits: [], more: false, indexing: false }
  const patterns = words.map((word) => new RegExp(patternOf(word), 'iu'))
  const by = asked.author === 'me' ? me : asked.author
  const matches = (one: Held) =>
    (!asked.kind || one.kind === asked.kind) &&
    (!asked.project || one.project === asked.project) &&
    (!by || one.by === by) &&
    one.at >= (asked.since ?? 0) &&
    patterns.every((pattern) => pattern.test(one.text ?? one.title))
  // A file keeps the place that its name earned, and shows the match in its text.
  const things = new Map<string, Held>()
  for (const one of held) {
    if ((things.size <= asked.limit || things.has(one.id)) && matches(one)) things.set(one.id, one)
  }
  const hits = [...things.values()].slice(0, asked.limit).map((one) => hitOf(one, words))
  return { hits, more: things.size > asked.limit, indexing: false }
}

function hitOf({ text, by: _, ...thing }: Held, words: string[]): Hit {
  const title_marks = thing.kind === 'message' ? [] : placesOf(thing.title, words).spans
  if (text === undefined) return { ...thing, snippet: thing.title, marks: title_marks, title_marks, line: 0 }
  const [at] = placesOf(text, words).best ?? [0]
  const before = at > BEFORE ? text.slice(at - BEFORE, at).replace(/^\S*\s*/, '…') : text.slice(0, at)
  const snippet = (before + text.slice(at, at + AFTER) + (text.length > at + AFTER ? '…' : ''))
    .replace(/\s+/g, ' ')
    .toWellFormed()
  const line = text.slice(0, at).split('\n').length
  return { ...thing, snippet, marks: placesOf(snippet, words).spans, title_marks, line }
}
