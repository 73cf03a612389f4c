import type { Device, Live } from '@plait/sync'
import type * as Y from 'yjs'
import type { Fork, Head, Message, Part, Ref } from '../../api.generated'
import type { Command } from '../../sync/commands'
import { Watcher } from '../../sync/watcher'
import { type Placed, partsOf } from '../text'

/** How many messages are added by each scroll to an end. */
const STEP = 20
/** The height of a message of one line, in pixels. At first, only enough are drawn to fill the window. */
const SHORTEST = 70

/** A message as the transcript draws it. A row keeps its identity until something in it changes. */
export interface Row {
  message: Message
  page: number
  doc: Y.Doc
  parts: Placed[]
  /** Set where the message is one of several branches. */
  fork?: Fork
}

/** What lies beyond an end of the rows: nothing, more to ask for, or a page that has not come yet. */
export type Beyond = 'end' | 'more' | 'loading'

export interface View {
  rows: Row[]
  older: Beyond
  newer: Beyond
  /** The linked message does not exist. */
  lost: boolean
}

/**
 * One path through a chat's messages. It runs back from the chat's leaf or, given a `target`, both ways from
 * that message. Only the pages under the drawn rows are open, so the length of a chat costs nothing.
 */
export class Thread implements Live<View> {
  /** Every message that a page has shown, so that a pending command for it is no longer drawn. */
  readonly seen = new Set<string>()
  private view: View = { rows: [], older: 'loading', newer: 'end', lost: false }
  private before = Math.ceil(innerHeight / SHORTEST)
  private after = STEP
  private numbered?: number
  private listener?: () => void
  private due = false
  private readonly watcher: Watcher

  constructor(
    device: Device<Command>,
    private readonly chat: string,
    private readonly target?: Ref,
  ) {
    this.watcher = new Watcher(device, () => this.schedule())
  }

  get = () => this.view

  subscribe = (listener: () => void) => {
    this.listener = listener
    this.refresh()
    return () => {
      this.listener = undefined
      this.watcher.sweep()
    }
  }

  extend(end: 'older' | 'newer') {
    if (this.view[end] !== 'more') return
    if (end === 'older') this.before += STEP
    else this.after += STEP
    this.refresh()
  }

  /** Waits for the rest of the update: a page's messages and parts change together, but report apart. */
  private schedule() {
    if (this.due) return
    this.due = true
    queueMicrotask(() => {
      this.due = false
      this.refresh()
    })
  }

  private refresh() {
    if (!this.listener) return
    const head = this.watcher.records<Head>(`chat:${this.chat}`, 'head').get('head')
    if (head) {
      // New messages widen the window, so that they push nothing out of it under the reader.
      const added = Math.min(head.numbered - (this.numbered ?? head.numbered), STEP)
      if (this.target) this.after += added
      else this.before += added
      this.numbered = head.numbered
      this.view = this.target ? this.around(this.target, head) : this.latest(head)
    }
    this.watcher.sweep()
    this.listener()
  }

  private latest({ leaf }: Head): View {
    if (!leaf) return { rows: [], older: 'end', newer: 'end', lost: false }
    // The head and its pages arrive apart. Until they agree, the last known end stands in for the leaf.
    const last = this.view.rows.at(-1)
    const tip =
      this.row(leaf) ??
      (last && this.row({ id: last.message.id, page: last.page })) ??
      this.newestOn(leaf.page)
    return { ...this.back(tip), newer: 'end', lost: false }
  }

  private around(target: Ref, head: Head): View {
    const exists = target.page < head.pages
    let row = exists ? this.row(target) : undefined
    if (!row) {
      const lost = !exists || this.watcher.state(this.page(target.page)).synced
      return { rows: [], older: 'loading', newer: 'end', lost }
    }
    const { rows, older } = this.back(row)
    const shown = this.pathOnLastPage(head)
    for (let count = 0; count < this.after; count++) {
      const next: Row | Beyond = this.childOf(row, head, shown)
      if (typeof next === 'string') return { rows, older, newer: next, lost: false }
      row = next
      rows.push(row)
    }
    return { rows, older, newer: 'more', lost: false }
  }

  private back(tip: Row | undefined): { rows: Row[]; older: Beyond } {
    const rows: Row[] = []
    for (let row = tip; row; row = this.row(row.message.parent)) {
      rows.push(row)
      if (!row.message.parent) return { rows: rows.reverse(), older: 'end' }
      if (rows.length >= this.before) return { rows: rows.reverse(), older: 'more' }
    }
    return { rows: rows.reverse(), older: 'loading' }
  }

  /** Where the chat forks, this takes the branch that the chat shows, if that is known, or else the newest. */
  private childOf({ message, page }: Row, head: Head, shown: Set<string>): Row | Beyond {
    if (message.id === head.leaf?.id) return 'end'
    const children = this.forks().get(message.id)?.children ?? []
    const child = children.find(({ id }) => shown.has(id)) ?? children.at(-1)
    if (child) return this.row(child) ?? 'loading'
    // A lone child is recorded only if it is beyond the next page.
    for (let number = page; number < Math.min(head.pages, page + 2); number++) {
      if (!this.watcher.state(this.page(number)).ready) return 'loading'
      for (const { id, parent } of this.messages(number).values()) {
        if (parent?.id === message.id) return this.row({ id, page: number }) ?? 'loading'
      }
    }
    return 'end'
  }

  private pathOnLastPage({ leaf }: Head): Set<string> {
    const ids = new Set<string>()
    for (let ref = leaf; ref; ref = this.messages(ref.page).get(ref.id)?.parent ?? null) {
      ids.add(ref.id)
      if (ref.page !== leaf?.page) break
    }
    return ids
  }

  private newestOn(page: number) {
    const [newest] = [...this.messages(page).values()].sort((a, b) => b.number - a.number)
    return newest && this.row({ id: newest.id, page })
  }

  private row(ref: Ref | null): Row | undefined {
    const message = ref && this.messages(ref.page).get(ref.id)
    if (!ref || !message) return
    this.seen.add(message.id)
    const { doc } = this.watcher.state(this.page(ref.page))
    const parts = partsOf(message, this.watcher.records<Part>(this.page(ref.page), 'parts'))
    const fork = this.forks().get(message.parent?.id ?? 'root')
    const known = ROWS.get(message)
    const same =
      known?.parts.length === parts.length && known.parts.every(({ part }, i) => part === parts[i]?.part)
    if (same && known.fork === fork) return known
    const row = { message, page: ref.page, doc, parts, fork }
    ROWS.set(message, row)
    return row
  }

  private page(number: number) {
    return `page:${this.chat}:${number}`
  }

  private messages(page: number) {
    return this.watcher.records<Message>(this.page(page), 'messages')
  }

  private forks() {
    return this.watcher.records<Fork>(`chat:${this.chat}`, 'forks')
  }
}

const ROWS = new WeakMap<Message, Row>()
