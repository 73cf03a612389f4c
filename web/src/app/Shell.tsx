import { Compass } from 'lucide-react'
import { type ComponentType, lazy, useEffect, useState } from 'react'
import { Redirect, useLocation } from 'wouter'
import { preloadTranscript } from '../chat/ChatPane'
import { useReportZone } from '../schedules/zone'
import { Drawer, openDrawer } from '../sidebar/Drawer'
import { Archive, Trash } from '../sidebar/Lists'
import { preloadFiles, Sidebar } from '../sidebar/Sidebar'
import { useSession } from '../sync/account'
import { useMemberships } from '../sync/indexes'
import { useLive } from '../sync/live'
import { useDocument } from '../sync/replica'
import { Button } from '../ui/Button'
import { cx } from '../ui/cx'
import { deferred } from '../ui/deferred'
import { Empty } from '../ui/Empty'
import { handheld } from '../ui/media'
import { OpenSidebar, PaneHeader } from '../ui/PaneHeader'
import { preference } from '../ui/preference'
import { Resizer } from '../ui/Resizer'
import { Boundary } from './Boundary'
import { ConnectionNotice } from './ConnectionNotice'
import { deferredPane } from './deferredPane'
import { go, href, type Place, usePlace } from './place'
import { ReturnedWork } from './ReturnedWork'
import { useStrings } from './strings'
import { useShortcut } from './useShortcut'
import { Workspace } from './Workspace'

const PAGES: Record<NonNullable<Place['list']>, ComponentType<{ project: string }>> = {
  agents: deferredPane(async () => (await import('../crew/AgentsPage')).AgentsPage),
  skills: deferredPane(async () => (await import('../skills/SkillsPage')).SkillsPage),
  memory: deferredPane(async () => (await import('../memory/Memory')).Memory),
  tasks: deferredPane(async () => (await import('../crew/TasksPage')).TasksPage),
  schedules: deferredPane(async () => (await import('../schedules/SchedulesPage')).SchedulesPage),
  members: deferredPane(async () => (await import('../members/Members')).Members),
  boards: deferredPane(async () => (await import('../boards/Boards')).Boards),
  archive: Archive,
  trash: Trash,
}
const Inbox = deferredPane(async () => (await import('../inbox/Inbox')).Inbox)
const Settings = lazy(() => import('../settings/Settings'))

const Search = deferred(async () => (await import('../search/Search')).Search)

const sidebarWidth = preference('sidebar-width', 268)
const sidebarShown = preference('sidebar-shown', true)
const lastProject = preference('project', '')

export function Shell({ onSignIn }: { onSignIn(): void }) {
  const t = useStrings()
  const place = usePlace()
  const session = useSession()
  const memberships = useMemberships()
  const last = useLive(lastProject)
  const project = [place?.project, last].find((id) => id && memberships.has(id)) ?? session.project
  const phone = useLive(handheld)
  const width = useLive(sidebarWidth)
  const docked = useLive(sidebarShown) && !phone
  const [searching, setSearching] = useState(false)

  useReportZone()
  useShortcut('k', () => setSearching(!searching))
  // These may be needed at any moment, when the network is gone, but must not hold up what is asked for now.
  useEffect(() => {
    const timer = setTimeout(
      () => [Search.preload(), preloadTranscript(), preloadFiles()],
      place?.alone ? 2000 : 0,
    )
    return () => clearTimeout(timer)
  }, [place?.alone])
  useEffect(() => {
    if (project === place?.project) lastProject.set(project)
  }, [project, place?.project])

  // Left to the browser, a file that is dropped beside its target replaces the page.
  useEffect(() => {
    const refuse = (event: DragEvent) => {
      if (event.defaultPrevented || !event.dataTransfer?.types.includes('Files')) return
      event.preventDefault()
      event.dataTransfer.dropEffect = 'none'
    }
    addEventListener('dragover', refuse)
    return () => removeEventListener('dragover', refuse)
  }, [])

  const sidebar = (hide: () => void) => (
    <Sidebar project={project} onSearch={() => setSearching(true)} onHide={hide} />
  )
  return (
    <div className="flex h-full overflow-hidden">
      {docked && (
        <>
          <div style={{ width }} className="max-w-[35vw] shrink-0">
            {sidebar(() => sidebarShown.set(false))}
          </div>
          <Resizer label={t.resizeSidebar} min={220} max={480} value={width} onChange={sidebarWidth.set} />
        </>
      )}
      {phone && <Drawer label={t.sidebar}>{sidebar}</Drawer>}
      <main
        className={cx(
          'flex min-w-0 flex-1 flex-col pt-(--safe-top) pr-(--safe-right) pb-(--safe-bottom)',
          !docked && 'pl-(--safe-left)',
        )}
      >
        <div className="grid max-h-[45%] shrink-0 grid-cols-1 gap-2 overflow-y-auto border-b p-2 empty:hidden">
          <ConnectionNotice onSignIn={onSignIn} />
          <ReturnedWork project={project} />
        </div>
        <OpenSidebar value={docked ? null : phone ? openDrawer : () => sidebarShown.set(true)}>
          <div className="flex min-h-0 flex-1 flex-col">
            <Page place={place} home={project} />
          </div>
        </OpenSidebar>
      </main>
      {searching && <Search project={project} onClose={() => setSearching(false)} />}
    </div>
  )
}

function Page({ place, home }: { place: Place | null; home: string }) {
  const t = useStrings()
  const [path] = useLocation()
  const problem = useDocument(place && `project:${place.project}`)?.problem
  if (path === '/' || path === '/setup') return <Redirect replace to={href({ project: home })} />
  if (path === '/inbox') return <Inbox />
  if (/^\/settings(\/|$)/.test(path)) {
    return (
      <Boundary key="settings">
        <Settings />
      </Boundary>
    )
  }
  if (!place || (problem && !problem.retry)) {
    return (
      <>
        <PaneHeader />
        <Empty icon={Compass} title={t.nowhere} text={t.nowhereText}>
          <Button onClick={() => go({ project: home })}>{t.home}</Button>
        </Empty>
      </>
    )
  }
  const List = place.list && PAGES[place.list]
  if (List) return <List key={place.project} project={place.project} />
  return <Workspace key={place.project} place={place} />
}
