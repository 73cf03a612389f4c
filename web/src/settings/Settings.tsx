import {
  ArrowDownUp,
  Bell,
  Boxes,
  ChartColumn,
  Gauge,
  KeyRound,
  LockKeyhole,
  Palette,
  Plug,
  Vault as Safe,
  ScrollText,
  ShieldCheck,
  Users,
} from 'lucide-react'
import { Link, useRoute } from 'wouter'
import { AuditLog } from '../audit/AuditLog'
import { Notifications } from '../devices/Notifications'
import { OutsideTools } from '../outside/OutsideTools'
import { Vault } from '../secrets/Vault'
import { Limits } from '../spending/Limits'
import { Usage } from '../spending/Usage'
import { useSession } from '../sync/account'
import { ImportAndExport } from '../transfer/ImportAndExport'
import { PaneHeader } from '../ui/PaneHeader'
import { AllowedTools } from './AllowedTools'
import { Appearance } from './Appearance'
import { Administration } from './administration/Administration'
import { DevicesAndTokens } from './Devices'
import { Models } from './models/Models'
import { useStrings } from './strings'
import { WaysIn } from './WaysIn'

const SECTIONS = [
  { id: 'models', Icon: Boxes, Content: Models },
  { id: 'tools', Icon: ShieldCheck, Content: AllowedTools },
  { id: 'outside', Icon: Plug, Content: OutsideTools },
  { id: 'vault', Icon: Safe, Content: Vault },
  { id: 'usage', Icon: ChartColumn, Content: Usage },
  { id: 'limits', Icon: Gauge, Content: Limits, administrators: true },
  { id: 'audit', Icon: ScrollText, Content: AuditLog },
  { id: 'import', Icon: ArrowDownUp, Content: ImportAndExport },
  { id: 'notifications', Icon: Bell, Content: Notifications },
  { id: 'tokens', Icon: KeyRound, Content: DevicesAndTokens },
  { id: 'password', Icon: LockKeyhole, Content: WaysIn },
  { id: 'appearance', Icon: Palette, Content: Appearance },
  { id: 'administration', Icon: Users, Content: Administration, administrators: true },
] as const

const reveal = (link: HTMLElement | null) => void link?.scrollIntoView({ block: 'nearest', inline: 'center' })

export default function Settings() {
  const t = useStrings()
  const [, route] = useRoute('/settings/:section')
  const { admin } = useSession()
  const sections = SECTIONS.filter((section) => admin || !('administrators' in section))
  const current = sections.find(({ id }) => id === route?.section) ?? SECTIONS[0]
  return (
    <div className="@container flex h-full min-h-0 min-w-0 flex-1 flex-col">
      <PaneHeader>
        <h1 className="font-medium">{t.settings}</h1>
      </PaneHeader>
      <div className="relative min-h-0 flex-1 overflow-y-auto [scrollbar-gutter:stable]">
        <div className="mx-auto flex max-w-4xl @3xl:flex-row flex-col @3xl:items-start @3xl:gap-10 gap-5 @3xl:px-8 @3xl:pt-10 pb-16">
          <nav
            aria-label={t.settings}
            className="@3xl:sticky top-10 flex @3xl:w-52 shrink-0 @3xl:flex-col gap-0.5 overflow-x-auto @3xl:p-1 px-3 py-2 [scrollbar-width:none]"
          >
            {sections.map(({ id, Icon }) => (
              <Link
                key={id}
                href={`/settings/${id}`}
                ref={id === current.id ? reveal : undefined}
                aria-current={id === current.id ? 'page' : undefined}
                className="flex h-8 touch:h-10 items-center gap-2.5 whitespace-nowrap rounded-lg px-2.5 font-medium text-muted hover:bg-hover aria-[current]:bg-active aria-[current]:text-ink"
              >
                <Icon aria-hidden className="@max-3xl:hidden" />
                {t.sections[id]}
              </Link>
            ))}
          </nav>
          <div className="grid min-w-0 flex-1 grid-cols-1 gap-10 @max-3xl:px-4">
            <current.Content />
          </div>
        </div>
      </div>
    </div>
  )
}
