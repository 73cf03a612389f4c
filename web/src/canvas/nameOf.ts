import type { Person } from '../api.generated'
import { AGENT_NAME } from '../chat/composer/useAside'
import { isAgent } from './editor/cursors'
import { useStrings } from './strings'

/** What to call a peer. The person comes from the server; a name in the peer's own state is never used. */
export function nameOf(person: Person, me: string): string {
  const t = useStrings.get()
  return isAgent(person) && person.name === AGENT_NAME
    ? t.agent
    : person.id === me
      ? t.otherDevice
      : person.name
}
