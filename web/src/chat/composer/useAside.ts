import { useSession } from '../../sync/account'
import { draftDoc } from '../../sync/commands'
import { useLive } from '../../sync/live'
import { preference } from '../../ui/preference'

export const AGENT_NAME = 'Plait'

const calls = (text: string, name: string) =>
  new RegExp(
    `(?<![\\p{L}\\p{N}_\`])@${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\p{L}\\p{N}_])`,
    'iu',
  ).test(text)
const REMEMBERED = 100

/** The drafts that are for people only. A reload must not turn one towards the agent. */
const asides = preference<string[]>('asides', [])

/** Whether the draft in a chat, or for a project's next chat, is for people only. Naming the agent calls it in. */
export function useAside(place: string, text: string, agents: string[]) {
  const me = useSession().person.id
  const chosen = useLive(asides).includes(draftDoc(me, place))
  function choose(on: boolean, where = place) {
    const others = asides.get().filter((doc) => doc !== draftDoc(me, where))
    asides.set(on ? [...others, draftDoc(me, where)].slice(-REMEMBERED) : others)
  }
  const callsAgent = text.includes('@') && [AGENT_NAME, ...agents].some((name) => calls(text, name))
  return { chosen, choose, callsAgent, on: chosen && !callsAgent }
}
