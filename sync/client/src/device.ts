/// <reference lib="es2024.string" />
import * as Y from 'yjs'
import type { Address } from './connection.ts'
import { checkDocId, newId } from './ids.ts'
import { Journal, type Safety } from './journal.ts'
import { Leadership } from './leadership.ts'
import { Lists } from './lists.ts'
import { Cell, type Live } from './live.ts'
import type { Broadcast, FromEngine, Link, Wants } from './messages.ts'
import { Outbox } from './outbox.ts'
import { type Channel, type Platform, platformFor } from './platform.ts'
import type { Replica } from './replica.ts'
import { Replicas } from './replicas.ts'
import { ImpatientStore, type Store } from './store.ts'
import { afterSleep, coalesced, TIMING, type Timing } from './timing.ts'
import { docFrom } from './updates.ts'
import type { CommandEntry, Pending, Returned, Upload } from './work.ts'

export interface DeviceOptions extends Address, Partial<Platform> {
  timing?: Partial<Timing>
}

export interface Status {
  link: Link
  /** Sockets in a row that never got a welcome. */
  failures: number
  /** All on the server; some only in the store; being stored; or some only in memory, as the store fails. */
  work: Safety
}

export interface SendOptions {
  id?: string
  /** Commands of one lane run in order. A command without one waits for nothing. */
  lane?: string
  /** Documents that exist once this is done. Their edits wait for it, and are returned with it. */
  creates?: string[]
  /** Waits until these documents' earlier edits are saved, and is returned with them. */
  afterDocs?: string[]
  /** Waits for these earlier commands, and is returned with them. */
  afterCommands?: string[]
  /** Waits, out of its lane, for these uploads. They leave the outbox with it, and are returned with it. */
  uploads?: string[]
  /** Drops any waiting command that was sent with the same key. */
  replaces?: string
  /** Edits made in here are stored in one transaction with the command. */
  with?: () => void
}

/** One tab's handle on an account's documents and outbox. */
export class Device<C extends { type: string }> {
  readonly status: Live<Status>
  /** Commands in order, from the moment they are sent until a few seconds after they are done. */
  readonly outbox: Live<readonly Pending<C>[]>
  /** Refused work, kept until it is dismissed. */
  readonly returned: Live<readonly Returned<C>[]>
  /** Files, from the moment they are added until the command that carries them is done. */
  readonly uploads: Live<readonly Upload[]>
  #status = new Cell<Status>({ link: 'connecting', failures: 0, work: 'saved' })
  #outbox = new Outbox()
  #store: Store
  #channel: Channel | null
  #journal: Journal
  #lists: Lists<C>
  #replicas: Replicas
  #leadership: Leadership
  #intervals: ReturnType<typeof setInterval>[] = []
  #kept: string[] = []
  #skew = 0
  #companion: string | undefined
  #closing: Promise<void> | null = null

  static async open<C extends { type: string }>(options: DeviceOptions): Promise<Device<C>> {
    const timing = { ...TIMING, ...options.timing }
    const device = new Device<C>(options, timing)
    await device.#journal.review(false)
    device.#start(timing)
    return device
  }

  private constructor(options: DeviceOptions, timing: Timing) {
    const platform = platformFor(options.person, options)
    const outbox = this.#outbox
    const store = new ImpatientStore(platform.store, timing.store)
    const broadcast = (message: Broadcast) => this.#channel?.post(message)
    const journal = new Journal({
      outbox,
      store,
      timing,
      tell: (changes, store) => broadcast({ type: 'changes', changes, store }),
    })
    this.#store = store
    this.#channel = platform.channel
    this.#journal = journal
    this.#leadership = new Leadership({
      ...platform,
      address: options,
      store,
      outbox,
      journal,
      timing,
      broadcast,
      now: () => this.now(),
      wants: () => this.#wants(),
      hear: (message) => this.#hearEngine(message),
      engineChanged: () => {
        for (const replica of this.#replicas.all()) replica.engineChanged()
      },
    })
    this.#replicas = new Replicas(
      {
        outbox,
        timing,
        edited: (doc, update) => this.#edited(doc, update),
        send: (message) => this.#leadership.send(message),
      },
      this.#wantsChanged,
    )
    this.#lists = new Lists(outbox, timing)
    this.status = this.#status
    this.outbox = this.#lists.pending
    this.returned = this.#lists.returned
    this.uploads = this.#lists.uploads

    const showSafety = () => {
      const uploading = this.uploads.get().some((upload) => !upload.done)
      this.#status.patch({ work: journal.safety === 'saved' && uploading ? 'on_device' : journal.safety })
    }
    this.uploads.subscribe(showSafety)
    outbox.listen(showSafety)
    journal.listen(showSafety)
    platform.channel.listen((message) => this.#hearTab(message as Broadcast))
    store.watch(() => {
      this.#leadership.engine?.storeLost()
      this.#review()
    })
  }

  /** Opens a document until the result is released. */
  open(doc: string): Replica {
    checkDocId(doc)
    return this.#replicas.open(doc)
  }

  /** Queues a command, and returns its id. */
  send(command: C, options: SendOptions = {}): string {
    const { id = newId(), lane, replaces, creates = [], afterDocs = [], afterCommands = [] } = options
    if (this.#closing) throw new Error('This device is closed. Open it again to send.')
    if (!/^[\w-]{1,36}$/.test(id)) throw new RangeError(`"${id}" is not a command id. Use newId().`)
    // The server refuses JSON that holds half of a surrogate pair.
    const json = JSON.stringify(command, (_, value) =>
      typeof value === 'string' ? value.toWellFormed() : value,
    )
    const entry: CommandEntry = {
      kind: 'command',
      key: newId(),
      order: this.#outbox.nextOrder(),
      id,
      command: JSON.parse(json),
      bytes: new TextEncoder().encode(json).length,
      at: this.now(),
      lane,
      replaces,
      creates,
      afterDocs,
      afterCommands,
      uploads: options.uploads ?? [],
    }
    const replaced = this.#outbox.commands.filter(
      (other) => replaces !== undefined && other.replaces === replaces,
    )
    this.#journal.commit({
      add: [entry],
      remove: [...replaced.map(({ key }) => key), ...this.#returnedKeys(id)],
    })
    this.#companion = entry.key
    try {
      options.with?.()
    } finally {
      this.#companion = undefined
    }
    return id
  }

  /** Stores a file and starts to upload it. With the id of a dropped upload of these bytes, it resumes that. */
  upload(blob: Blob, about: { name: string; place?: string; id?: string }): string {
    const { name, place = null, id = newId() } = about
    const order = this.#outbox.nextOrder()
    this.#journal.commit({ add: [{ kind: 'upload', key: newId(), order, id, name, blob, place }] })
    return id
  }

  /** Drops an upload, or a command that waits for its uploads, with those. */
  cancel(id: string): void {
    const outbox = this.#outbox
    const command = outbox.commands.find((entry) => entry.id === id)
    this.#journal.commit({
      remove: command ? outbox.keysOf(command) : outbox.uploadsOf([id]).map(({ key }) => key),
    })
  }

  /** Drops returned work, with its files. */
  async dismiss(id: string): Promise<void> {
    const entries = this.#outbox.returned.filter((entry) => entry.returned.id === id)
    this.#journal.commit({ remove: entries.flatMap((entry) => this.#outbox.keysOf(entry)) })
    await this.#journal.flush()
  }

  /** Names the documents to keep fresh in the store without opening them, in place of the last list. */
  keep(docs: string[]): void {
    docs.forEach(checkDocId)
    this.#kept = [...docs]
    this.#wantsChanged()
  }

  /** Deletes the stored copies of documents that are gone for this person. One with unsent edits waits for its refusal. */
  forget(isGone: (doc: string) => boolean): Promise<void> {
    return this.#store.evict({ docs: 0, bytes: 0 }, { has: (doc) => !isGone(doc) })
  }

  /** The documents for which `cached` has something. */
  async held(): Promise<string[]> {
    const stored = await this.#store.docs().catch(() => [])
    const open = this.#replicas.all().flatMap(({ id, state }) => (state.get().ready ? id : []))
    return [...new Set([...stored, ...open, ...this.#outbox.edits.keys()])]
  }

  /** What the device holds of a document, detached from all changes. */
  async cached(doc: string): Promise<Y.Doc | null> {
    const open = this.#replicas.get(doc)?.state.get()
    if (open?.ready) return docFrom([Y.encodeStateAsUpdate(open.doc)])
    const edits = this.#outbox.editsOf(doc).map((edit) => edit.update)
    const [stored] = await this.#store.load([doc]).catch(() => [])
    return stored || edits.length ? docFrom([...(stored?.log ?? []), ...edits]) : null
  }

  /** Checks the socket and the store, and retries failed uploads, now. Call it when the network or the person comes back. */
  wake(): void {
    this.#leadership.call({ awaited: true, wake: true })
    this.#review()
  }

  /** The server's clock, in seconds. */
  now(): number {
    return Date.now() / 1000 + this.#skew
  }

  close(): Promise<void> {
    this.#closing ??= this.#close()
    return this.#closing
  }

  /** Closes this account's device in every tab, and deletes its store with any unsent work. */
  async erase(): Promise<void> {
    this.#channel?.post({ type: 'erased' } satisfies Broadcast)
    await this.#erase()
  }

  #start(timing: Timing): void {
    if (this.#closing) return
    this.#channel?.post({ type: 'hello' } satisfies Broadcast)
    this.#leadership.start()
    this.#intervals = [
      setInterval(() => this.#leadership.call(), timing.rollCall),
      setInterval(() => this.#review(), timing.review),
      afterSleep(timing, () => this.#leadership.call({ wake: true })),
    ]
  }

  async #close(): Promise<void> {
    for (const interval of this.#intervals) clearInterval(interval)
    this.#replicas.close()
    await Promise.all([this.#journal.close(), this.#leadership.stop()])
    this.#lists.close()
    this.#store.close()
    this.#channel?.close()
    this.#channel = null
  }

  async #erase(): Promise<void> {
    await this.close()
    await this.#store.erase()
  }

  #review(): void {
    void this.#journal.review(this.#leadership.engine !== null)
  }

  #returnedKeys(id: string): string[] {
    return this.#outbox.returned.filter((entry) => entry.returned.id === id).map((entry) => entry.key)
  }

  #edited(doc: string, update: Uint8Array): void {
    const order = this.#outbox.nextOrder()
    this.#journal.commit({
      add: [{ kind: 'edit', key: newId(), order, doc, update, companion: this.#companion }],
    })
  }

  #wants(): Wants {
    const replicas = this.#replicas.all()
    const need = replicas.filter((replica) => !replica.fed)
    return { open: replicas.map(({ id }) => id), need: need.map(({ id }) => id), keep: this.#kept }
  }

  #wantsChanged = coalesced(() => this.#leadership.call({ awaited: true }))

  #hearEngine(message: FromEngine): void {
    if (message.type === 'link') {
      this.#skew = message.skew ?? this.#skew
      this.#status.patch({ link: message.link, failures: message.failures })
    } else if (message.type === 'progress') {
      this.#lists.hear(message.byKey)
    } else {
      this.#replicas.get(message.doc)?.hear(message)
    }
  }

  #hearTab(message: Broadcast): void {
    if (this.#closing) return
    if (message.type === 'changes') {
      for (const change of message.changes) this.#journal.hear(change, message.store)
    } else if (message.type === 'hello') {
      this.#journal.introduce()
    } else if (message.type === 'erased') {
      // This tab may have put work back on finding the store gone, so it erases too.
      this.#erase().catch(() => {})
      this.#status.patch({ link: 'signed_out' })
    } else {
      this.#leadership.hear(message)
    }
  }
}
