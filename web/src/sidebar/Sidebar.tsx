import {
  Archive,
  ArrowDownUp,
  Bot,
  Brain,
  CalendarClock,
  Globe,
  Inbox,
  ListTodo,
  LogOut,
  Moon,
  PanelLeft,
  Search,
  Settings,
  Sparkles,
  SquarePen,
  Sun,
  Trash2,
  Users,
} from 'lucide-react'
import { Link } from 'wouter'
import { navigate } from 'wouter/use-browser-location'
import { go, href } from '../app/place'
import { SyncStatus } from '../app/SyncStatus'
import { useAccount } from '../sync/account'
import { useChats } from '../sync/indexes'
import { useLive } from '../sync/live'
import { IconButton } from '../ui/Button'
import { deferred } from '../ui/deferred'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { MOD } from '../ui/media'
import { dark, theme } from '../ui/theme'
import { Contents } from './Contents'
import { ProjectSwitcher } from './ProjectSwitcher'
import { useStrings } from './strings'

const InboxCount = deferred(async () => (await import('../inbox/Count')).Count)

const ACTION = 'flex h-8 touch:h-10 w-full items-center gap-2.5 rounded-lg px-2.5 hover:bg-hover'

export function Sidebar({
  project,
  onSearch,
  onHide,
}: {
  project: string
  onSearch(): void
  onHide(): void
}) {
  const t = useStrings()
  const hasTasks = useChats(project).some((chat) => chat.task)
  const isShared = useAccount().session.project !== project
  return (
    <nav aria-label={t.navigation} className="flex h-full flex-col bg-side">
      <div className="flex h-12 shrink-0 items-center justify-between gap-1 px-2">
        <ProjectSwitcher project={project} />
        <IconButton icon={PanelLeft} label={t.hide} onClick={onHide} />
      </div>
      <div className="px-2 pt-1">
        <Link href={href({ project })} className={ACTION}>
          <SquarePen aria-hidden className="text-muted" />
          {t.newChat}
        </Link>
        <button type="button" className={ACTION} onClick={onSearch}>
          <Search aria-hidden className="text-muted" />
          {t.search}
          <kbd className="ml-auto touch:hidden font-sans text-faint text-xs">{MOD}K</kbd>
        </button>
        <Link href="/inbox" className={(current) => `${ACTION} ${current ? 'bg-active!' : ''}`}>
          <Inbox aria-hidden className="text-muted" />
          {t.inbox}
          <InboxCount />
        </Link>
        <Link href={href({ project, list: 'memory' })} className={ACTION}>
          <Brain aria-hidden className="text-muted" />
          {t.memory}
        </Link>
        <Link href={href({ project, list: 'agents' })} className={ACTION}>
          <Bot aria-hidden className="text-muted" />
          {t.agents}
        </Link>
        <Link href={href({ project, list: 'skills' })} className={ACTION}>
          <Sparkles aria-hidden className="text-muted" />
          {t.skills}
        </Link>
        <Link href={href({ project, list: 'schedules' })} className={ACTION}>
          <CalendarClock aria-hidden className="text-muted" />
          {t.schedules}
        </Link>
        {hasTasks && (
          <Link href={href({ project, list: 'tasks' })} className={ACTION}>
            <ListTodo aria-hidden className="text-muted" />
            {t.tasks}
          </Link>
        )}
        <Link href={href({ project, list: 'boards' })} className={ACTION}>
          <Globe aria-hidden className="text-muted" />
          {t.boards}
        </Link>
        {isShared && (
          <Link href={href({ project, list: 'members' })} className={ACTION}>
            <Users aria-hidden className="text-muted" />
            {t.members}
          </Link>
        )}
      </div>
      <Contents key={project} project={project} />
      <div className="border-t p-2 pb-[max(0.5rem,env(safe-area-inset-bottom))]">
        <AccountMenu project={project} />
      </div>
    </nav>
  )
}

function AccountMenu({ project }: { project: string }) {
  const t = useStrings()
  const { session, signOut } = useAccount()
  const isDark = useLive(dark)
  const trigger = (
    <button
      type="button"
      className="flex w-full items-center gap-2.5 rounded-lg px-2 py-1.5 text-left hover:bg-hover"
    >
      <span
        aria-hidden
        className="grid size-8 shrink-0 place-items-center rounded-full bg-accent-soft font-semibold text-accent uppercase"
      >
        {[...session.person.name][0]}
      </span>
      <span className="min-w-0">
        <span className="block truncate font-medium">{session.person.name}</span>
        <SyncStatus />
      </span>
    </button>
  )
  return (
    <Menu trigger={trigger} side="top">
      <MenuItem icon={Settings} onSelect={() => navigate('/settings')}>
        {t.settings}
      </MenuItem>
      <MenuItem icon={isDark ? Sun : Moon} onSelect={() => theme.set(isDark ? 'light' : 'dark')}>
        {isDark ? t.light : t.dark}
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={Archive} onSelect={() => go({ project, list: 'archive' })}>
        {t.archive}
      </MenuItem>
      <MenuItem icon={ArrowDownUp} onSelect={() => navigate('/settings/import')}>
        {t.importAndExport}
      </MenuItem>
      <MenuItem icon={Trash2} onSelect={() => go({ project, list: 'trash' })}>
        {t.trash}
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={signOut}>
        {t.signOut}
      </MenuItem>
    </Menu>
  )
}
