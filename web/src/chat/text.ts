import { useMemo, useSyncExternalStore } from 'react'
import type * as Y from 'yjs'
import type { Message, Part } from '../api.generated'

/** A part, with where it is: its key in the page, and its place in the message. */
export interface Placed<P extends Part = Part> {
  key: string
  index: number
  part: P
}

export function partsOf(message: Message, parts: ReadonlyMap<string, Part>): Placed[] {
  return Array.from({ length: message.parts }).flatMap((_, index) => {
    const key = `${message.id}:${index}`
    const part = parts.get(key)
    return part ? [{ key, index, part }] : []
  })
}

const textOf = (doc: Y.Doc, { key, part }: Placed) => part.text + doc.getText(key).toString()

/** What a message says. The text of each step is a paragraph of its own. */
export function messageText(doc: Y.Doc, parts: Placed[]): string {
  const steps = new Map<number, string>()
  for (const placed of parts) {
    const { type, step } = placed.part
    if (type === 'text') steps.set(step, (steps.get(step) ?? '') + textOf(doc, placed))
  }
  return [...steps.values()].filter(Boolean).join('\n\n')
}

/** Tokens that come in the pause after a drawing are drawn together, which leaves most of the time for keys. */
const pauseAfter = (drawingMs: number) => Math.min(Math.max(40, 8 * drawingMs), 250)

/** The joined text of some parts, as it streams. A token renders only the component that calls this. */
export function useText(doc: Y.Doc, parts: Placed[]): string {
  const live = useMemo(() => {
    const read = () => parts.map((placed) => textOf(doc, placed)).join('')
    let text = read()
    return {
      get: () => text,
      subscribe(listener: () => void) {
        let pause: ReturnType<typeof setTimeout> | undefined
        let stale = false
        const changed = () => {
          stale = pause !== undefined
          if (stale) return
          const start = performance.now()
          text = read()
          listener()
          // This timer runs once the text is drawn, so a slow device pauses for longer.
          pause = setTimeout(() => {
            pause = setTimeout(resume, pauseAfter(performance.now() - start))
          })
        }
        const resume = () => {
          pause = undefined
          if (stale) changed()
        }
        const roots = parts.map(({ key }) => doc.getText(key))
        for (const root of roots) root.observe(changed)
        changed()
        return () => {
          clearTimeout(pause)
          for (const root of roots) root.unobserve(changed)
        }
      },
    }
  }, [doc, parts])
  return useSyncExternalStore(live.subscribe, live.get)
}
