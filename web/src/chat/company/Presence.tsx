import { useEffect, useState } from 'react'
import { Faces } from '../../canvas/Faces'
import { useDevice, useSession } from '../../sync/account'
import { draftDoc } from '../../sync/commands'
import { useLive } from '../../sync/live'
import { useReplica } from '../../sync/replica'
import { pageVisible } from '../../ui/pageVisible'
import { useStrings } from './strings'

const TYPING_MS = 5000

function useIsTyping(draft: string) {
  const content = useReplica(draft).state?.doc.getText('content')
  const [typing, setTyping] = useState(false)
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>
    const changed = (_: unknown, { local }: { local: boolean }) => {
      if (!local) return
      setTyping(!!content?.length)
      clearTimeout(timer)
      timer = setTimeout(() => setTyping(false), TYPING_MS)
    }
    content?.observe(changed)
    return () => {
      content?.unobserve(changed)
      clearTimeout(timer)
      setTyping(false)
    }
  }, [content])
  return typing
}

/** Shows who else has the chat in view, and tells them that this person does. Of a draft, only a flag goes out. */
export function Here({ chat, shown }: { chat: string; shown: boolean }) {
  const device = useDevice()
  const { replica, state } = useReplica(`chat:${chat}`)
  const typing = useIsTyping(draftDoc(useSession().person.id, chat))
  const here = useLive(pageVisible) && shown
  const doc = state?.doc
  useEffect(() => {
    if (doc) replica?.announce(here ? { typing } : null)
  }, [replica, doc, here, typing])
  // The chat stays open for offline reading, and `replica` is released too early to say that the person has left.
  useEffect(() => {
    const held = device.open(`chat:${chat}`)
    return () => {
      held.announce(null)
      held.release()
    }
  }, [device, chat])
  return replica ? <Faces replica={replica} othersOnly /> : null
}

/** It lies over the end of the transcript, so that nothing moves when it comes and goes. */
export function Typing({ chat }: { chat: string }) {
  const t = useStrings()
  const me = useSession().person.id
  const peers = useLive(useReplica(`chat:${chat}`).replica?.peers) ?? []
  const typists = peers.filter(({ person, state }) => state.typing === true && person.id !== me)
  const names = [...new Set(typists.map(({ person }) => person.name))].sort()
  if (!names.length) return null
  return (
    <p className="pointer-events-none absolute bottom-full left-4 max-w-[80%] animate-appear truncate rounded-t-lg bg-page px-4 py-0.5 text-faint text-xs max-md:left-2">
      {t.typing(names)}
    </p>
  )
}
