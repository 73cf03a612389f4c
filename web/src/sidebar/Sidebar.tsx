import { ArrowDownUp, Inbox, LogOut, Moon, PanelLeft, Search, Settings, SquarePen, Sun } from 'lucide-react'
import { Link } from 'wouter'
import { navigate } from 'wouter/use-browser-location'
import { href } from '../app/place'
import { SyncStatus } from '../app/SyncStatus'
import { useAccount } from '../sync/account'
import { useLive } from '../sync/live'
import { IconButton } from '../ui/Button'
import { deferred } from '../ui/deferred'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { MOD } from '../ui/media'
import { dark, theme } from '../ui/theme'
import { ChatList } from './ChatList'
import { More } from './More'
import { ProjectSwitcher } from './ProjectSwitcher'
import { useStrings } from './strings'

// Nobody asked for the count, so failing to load it is no reason for a message.
const InboxCount = deferred(
  async () => (await import('../inbox/Count')).Count,
  () => null,
)
const FileSection = deferred(async () => (await import('../files/tree/FileSection')).FileSection)
export const preloadFiles = FileSection.preload

const ACTION = 'flex h-8 touch:h-11 w-full items-center gap-2.5 rounded-lg px-2.5 hover:bg-hover'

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
  return (
    <div className="@container h-full bg-side pt-(--safe-top) pb-(--safe-bottom) pl-(--safe-left)">
      {/* In the wide drawer of a phone on its side, the chats have a column of their own. */}
      <nav
        aria-label={t.navigation}
        className="grid h-full @lg:grid-cols-2 grid-cols-1 @lg:grid-rows-[1fr_auto] grid-rows-[minmax(0,auto)_minmax(25%,1fr)_auto]"
      >
        <div className="overflow-y-auto">
          <div className="flex h-12 items-center px-2">
            <ProjectSwitcher project={project} />
            <IconButton
              icon={Search}
              label={t.search}
              keys={`${MOD}K`}
              onClick={onSearch}
              className="ml-auto"
            />
            <IconButton icon={PanelLeft} label={t.hide} onClick={onHide} />
          </div>
          <div className="px-2">
            <Link href={href({ project })} className={ACTION}>
              <SquarePen aria-hidden className="text-muted" />
              {t.newChat}
            </Link>
            <Link href="/inbox" className={(current) => `${ACTION} ${current ? 'bg-active!' : ''}`}>
              <Inbox aria-hidden className="text-muted" />
              {t.inbox}
              <InboxCount />
            </Link>
            <More project={project} className={ACTION} />
          </div>
          <FileSection key={project} project={project} />
        </div>
        <div className="@lg:row-span-2 min-h-0 @lg:border-l">
          <ChatList key={project} project={project} />
        </div>
        <div className="border-t p-2 touch:py-1">
          <AccountMenu />
        </div>
      </nav>
    </div>
  )
}

function AccountMenu() {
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
      <MenuItem icon={ArrowDownUp} onSelect={() => navigate('/settings/import')}>
        {t.importAndExport}
      </MenuItem>
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={signOut}>
        {t.signOut}
      </MenuItem>
    </Menu>
  )
}
