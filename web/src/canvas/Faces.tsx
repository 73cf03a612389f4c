import type { Replica } from '@plait/sync'
import { MonitorSmartphone, Sparkles } from 'lucide-react'
import { useSession } from '../sync/account'
import { useLive } from '../sync/live'
import { Tooltip } from '../ui/Tooltip'
import { colourOf, isAgent } from './editor/cursors'
import { nameOf } from './nameOf'
import { useStrings } from './strings'

const SHOWN_FACES = 3
const FACE = 'grid size-6 place-items-center rounded-full font-semibold text-[11px] ring-2 ring-page'

/** Who else is in a document. That includes this person's other devices, unless `othersOnly` is set. */
export function Faces({ replica, othersOnly }: { replica: Replica; othersOnly?: boolean }) {
  const t = useStrings()
  const me = useSession().person.id
  const peers = useLive(replica.peers).filter(({ person }) => !othersOnly || person.id !== me)
  const people = [...new Map(peers.map(({ person }) => [person.id + person.name, person])).values()]
  if (!people.length) return null
  const label = t.here(people.map((person) => nameOf(person, me)).join('; '))
  return (
    <Tooltip label={label}>
      <div role="img" aria-label={label} className="mr-1.5 flex shrink-0 cursor-default -space-x-1">
        {people.slice(0, SHOWN_FACES).map((person) => (
          <span
            key={person.id + person.name}
            className={`${FACE} text-white`}
            style={{ background: colourOf(person) }}
          >
            {isAgent(person) ? (
              <Sparkles className="size-3.5" />
            ) : person.id === me ? (
              <MonitorSmartphone className="size-3.5" />
            ) : (
              [...person.name][0]?.toUpperCase()
            )}
          </span>
        ))}
        {people.length > SHOWN_FACES && (
          <span className={`${FACE} bg-sunken text-muted`}>+{people.length - SHOWN_FACES}</span>
        )}
      </div>
    </Tooltip>
  )
}
