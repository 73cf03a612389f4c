import type { Device } from '@plait/sync'
import type { Head, Message, Part, Ref } from '../api.generated'
import { messageText, partsOf } from '../chat/text'
import type { Command } from '../sync/commands'
import { recordsOf } from '../sync/replica'

export interface HeldMessage {
  chat: string
  ref: Ref
  text: string
}

/** The messages of a chat that this device holds, newest first, on every branch. */
export async function heldMessages(device: Device<Command>, chat: string): Promise<HeldMessage[]> {
  const head = await device.cached(`chat:${chat}`)
  const pages = (head && recordsOf<Head>(head, 'head').get().get('head')?.pages) ?? 0
  const held: HeldMessage[] = []
  for (let page = pages - 1; page >= 0; page--) {
    const doc = await device.cached(`page:${chat}:${page}`)
    if (!doc) continue
    const parts = recordsOf<Part>(doc, 'parts').get()
    for (const message of [...recordsOf<Message>(doc, 'messages').get().values()].sort(
      (a, b) => b.number - a.number,
    )) {
      held.push({ chat, ref: { id: message.id, page }, text: messageText(doc, partsOf(message, parts)) })
    }
  }
  return held
}
