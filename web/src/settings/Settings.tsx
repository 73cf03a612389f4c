import {
  ArrowDownUp,
  Bell,
  Boxes,
  ChartColumn,
  ChevronLeft,
  Gauge,
  KeyRound,
  LockKeyhole,
  Palette,
  Plug,
  Vault as Safe,
  ScrollText,
  ShieldCheck,
  Trash2,
  Users,
} from 'lucide-react'
import { Link, useRoute } from 'wouter'
import { AuditLog } from '../audit/AuditLog'
import { Notifications } from '../devices/Notifications'
import { DeletedProjects } from '../members/DeletedProjects'
import { OutsideTools } from '../outside/OutsideTools'
import { Vault } from '../secrets/Vault'
import { Limits } from '../spending/Limits'
import { Usage } from '../spending/Usage'
import { useSession } from '../sync/account'
import { ImportAndExport } from '../transfer/ImportAndExport'
import { cx } from '../ui/cx'
import { PaneHeader } from '../ui/PaneHeader'
import { AllowedTools } from './AllowedTools'
import { Appearance } from './Appearance'
import { Administration } from './administration/Administration'
import { DevicesAndTokens } from './Devices'
import { Models } from './models/Models'
import { SectionList } from './SectionList'
import { useStrings } from './strings'
import { WaysIn } from './WaysIn'

const SECTIONS = [
  { id: 'models', group: 'agent', Icon: Boxes, Content: Models },
  { id: 'tools', group: 'agent', Icon: ShieldCheck, Content: AllowedTools },
  { id: 'outside', group: 'agent', Icon: Plug, Content: OutsideTools },
  { id: 'vault', group: 'agent', Icon: Safe, Content: Vault },
  { id: 'appearance', group: 'account', Icon: Palette, Content: Appearance },
  { id: 'notifications', group: 'account', Icon: Bell, Content: Notifications },
  { id: 'tokens', group: 'account', Icon: KeyRound, Content: DevicesAndTokens },
  { id: 'password', group: 'account', Icon: LockKeyhole, Content: WaysIn },
  { id: 'import', group: 'account', Icon: ArrowDownUp, Content: ImportAndExport },
  { id: 'deleted', group: 'account', Icon: Trash2, Content: DeletedProjects },
  { id: 'usage', group: 'oversight', Icon: ChartColumn, Content: Usage },
  { id: 'limits', group: 'oversight', Icon: Gauge, Content: Limits, administrators: true },
  { id: 'audit', group: 'oversight', Icon: ScrollText, Content: AuditLog },
  { id: 'administration', group: 'oversight', Icon: Users, Content: Administration, administrators: true },
] as const

const toTop = (section: HTMLElement | null) => void section?.scrollIntoView()

export default function Settings() {
  const t = useStrings()
  const [, route] = useRoute('/settings/:section')
  const { admin } = useSession()
  const sections = SECTIONS.filter((section) => admin || !('administrators' in section))
  const current = sections.find(({ id }) => id === route?.section) ?? SECTIONS[0]
  return (
    <div className="@container flex h-full min-h-0 min-w-0 flex-1 flex-col">
      <PaneHeader>
        {route && (
          <Link
            href="/settings"
            className="@3xl:hidden flex h-11 items-center gap-1 pr-3 font-medium text-accent"
          >
            <ChevronLeft aria-hidden />
            {t.settings}
          </Link>
        )}
        <h1 className={cx('font-medium', route && '@max-3xl:sr-only')}>{t.settings}</h1>
      </PaneHeader>
      <div className="relative min-h-0 flex-1 overflow-y-auto [scrollbar-gutter:stable]">
        <div className="mx-auto flex max-w-4xl @3xl:flex-row flex-col @3xl:items-start gap-10 @3xl:px-8 @3xl:pt-10 pt-5 pb-16">
          <SectionList sections={sections} current={current.id} chosen={!!route} />
          <div
            ref={toTop}
            key={route?.section}
            className={cx(
              'grid min-w-0 flex-1 scroll-mt-10 grid-cols-1 gap-10 @max-3xl:px-4',
              !route && '@max-3xl:hidden',
            )}
          >
            <current.Content />
          </div>
        </div>
      </div>
    </div>
  )
}
