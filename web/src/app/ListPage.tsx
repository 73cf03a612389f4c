import { CloudOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { useLink } from '../sync/account'
import { useDocument } from '../sync/replica'
import { Empty } from '../ui/Empty'
import { Column, Page } from '../ui/Page'
import { Loading } from '../ui/Spinner'
import { useStrings } from './strings'

interface Props {
  project: string
  title: string
  intro?: string
  action?: ReactNode
  /** Shown in place of the list when there is nothing in it. */
  empty: ReactNode | false
  /** The list does its own scrolling, as a long one must. */
  scrolls?: boolean
  children: ReactNode
}

/** A page that lists something from a project's index. */
export function ListPage({ project, title, intro, action, empty, scrolls, children }: Props) {
  const t = useStrings()
  const index = useDocument(`project:${project}`)
  const offline = useLink() === 'offline'

  function content() {
    if (index?.ready) return empty || (scrolls ? children : <Column intro={intro}>{children}</Column>)
    if (index?.checked && offline)
      return <Empty icon={CloudOff} title={t.projectAbsent} text={t.projectAbsentText} />
    return <Loading />
  }
  return (
    <Page title={title} action={action}>
      {content()}
    </Page>
  )
}
