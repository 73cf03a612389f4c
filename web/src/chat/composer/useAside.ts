import { useSession } from '../../sync/account'
import { draftDoc } from '../../sync/commands'
import { useLive } from '../../sync/live'
import { preference } from '../../ui/preference'

export const AGENT_NAME = 'Plait'

const CALLS_AGENT = new RegExp(`(?<![\\p{L}\\p{N}_\`])@${AGENT_NAME}(?![\\p{L}\\p{N}_])`, 'iu')
const REMEMBERED = 100

/** The drafts that are for people only. A reload must not turn one towards the agent. */
const asides = preference<string[]>('asides', [])

/** Whether the draft in a chat, or for a project's next chat, is for people only. Naming the agent calls it in. */
export function useAside(place: string, text: string) {
  const me = useSession().person.id
  const chosen = useLive(asides).includes(draftDoc(me, place))
  function choose(on: boolean, where = place) {
    const others = asides.get().filter((doc) => doc !== draftDoc(me, where))
    asides.set(on ? [...others, draftDoc(me, where)].slice(-REMEMBERED) : others)
  }
  const callsAgent = CALLS_AGENT.test(text)
  return { chosen, choose, callsAgent, on: chosen && !callsAgent }
}
