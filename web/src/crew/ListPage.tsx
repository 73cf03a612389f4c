import { CloudOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { useLink } from '../sync/account'
import { useReplica } from '../sync/replica'
import { Empty } from '../ui/Empty'
import { PaneHeader } from '../ui/PaneHeader'
import { Loading } from '../ui/Spinner'
import { useTitle } from '../ui/useTitle'
import { useStrings } from './strings'

interface Props {
  project: string
  title: string
  intro: string
  action?: ReactNode
  /** Shown in place of the list when there is nothing in it. */
  empty: ReactNode | false
  children: ReactNode
}

/** A page that lists something from a project's index. */
export function ListPage({ project, title, intro, action, empty, children }: Props) {
  const t = useStrings()
  const index = useReplica(`project:${project}`).state
  const offline = useLink() === 'offline'
  useTitle(title)
  const absent =
    index?.checked && offline ? <Empty icon={CloudOff} title={t.offline} text={t.offlineText} /> : <Loading />
  return (
    <>
      <PaneHeader>
        <h1 className="flex-1 font-medium">{title}</h1>
        {action}
      </PaneHeader>
      {!index?.ready
        ? absent
        : empty || (
            <div className="min-h-0 flex-1 overflow-y-auto">
              <div className="mx-auto grid max-w-3xl grid-cols-1 gap-4 px-4 py-6">
                <p className="text-muted">{intro}</p>
                {children}
              </div>
            </div>
          )}
    </>
  )
}
