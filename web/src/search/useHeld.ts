import { useEffect, useEffectEvent, useMemo, useState } from 'react'
import { useDevice, useOutbox } from '../sync/account'
import { useChats, useFiles, useMemberships } from '../sync/indexes'
import { useDocument } from '../sync/replica'
import { type Held, heldListing, namesIn, ranked, textsOf } from './held'

const BATCH = 50

/** The names in the current project and, once `wanted`, everything else that this device holds. */
export function useHeld(project: string, wanted: boolean) {
  const device = useDevice()
  const memberships = useMemberships()
  const outbox = useOutbox()
  const [chats, files] = [useChats(project), useFiles(project)]
  const names = useMemo(() => ranked(namesIn({ project, chats, files })), [project, chats, files])
  const [read, setRead] = useState({ held: [] as Held[], complete: false })

  // The store is read once: a title that changes later must not start it all again.
  const present = useEffectEvent(() => ({
    names,
    others: [...memberships.keys()].filter((id) => id !== project),
  }))
  const indexed = useDocument(`project:${project}`)?.ready
  // biome-ignore lint/correctness/useExhaustiveDependencies: the project's index may load after the first render
  useEffect(() => {
    if (!wanted) return
    let open = true
    async function gather() {
      const { names, others } = present()
      const elsewhere = (await Promise.all(others.map((id) => heldListing(device, id)))).flatMap(namesIn)
      const docs = new Set(await device.held())
      const all = ranked([...names, ...elsewhere].filter(({ kind, id }) => docs.has(`${kind}:${id}`)))
      let held = elsewhere
      for (let start = 0; open && start < all.length; start += BATCH) {
        const texts = await Promise.all(
          all.slice(start, start + BATCH).map((name) => textsOf(device, name, docs)),
        )
        held = held.concat(texts.flat())
        if (open && texts.some((some) => some.length)) setRead({ held, complete: false })
      }
      if (open) setRead({ held, complete: true })
    }
    void gather()
    return () => {
      open = false
    }
  }, [device, wanted, indexed])

  const all = useMemo(() => {
    const deleted = new Set(
      outbox.map(({ command }) =>
        command.type === 'chat.delete' ? command.chat_id : command.type === 'file.delete' && command.file_id,
      ),
    )
    const isThere = (one: Held) => memberships.has(one.project) && !deleted.has(one.chat ?? one.id)
    return read.held.length ? ranked([...names, ...read.held.filter(isThere)]) : names
  }, [names, read.held, memberships, outbox])
  return { names, all, complete: read.complete }
}
