import { ChevronRight, type LucideIcon } from 'lucide-react'
import { Link } from 'wouter'
import { cx } from '../ui/cx'
import { useStrings } from './strings'

type Strings = ReturnType<typeof useStrings>

interface Props {
  sections: { id: keyof Strings['sections']; group: keyof Strings['groups']; Icon: LucideIcon }[]
  current: string
  /** Whether the address names a section. Where both do not fit, that takes the list's place. */
  chosen: boolean
}

export function SectionList({ sections, current, chosen }: Props) {
  const t = useStrings()
  return (
    <nav
      aria-label={t.settings}
      className={cx('grid @3xl:w-56 shrink-0 gap-5 @3xl:p-1 px-4', chosen && '@max-3xl:hidden')}
    >
      {[...Map.groupBy(sections, ({ group }) => group)].map(([group, members]) => (
        <div key={group}>
          <p className="px-2.5 pb-1.5 font-medium text-faint text-xs">{t.groups[group]}</p>
          <div className="@max-3xl:divide-y @max-3xl:rounded-xl @max-3xl:border @max-3xl:bg-raised">
            {members.map(({ id, Icon }) => (
              <Link
                key={id}
                href={`/settings/${id}`}
                aria-current={id === current ? 'page' : undefined}
                className="flex @max-3xl:h-12 min-h-8 touch:min-h-11 items-center gap-2.5 @3xl:rounded-lg @max-3xl:px-3.5 px-2.5 hover:bg-hover @3xl:aria-[current]:bg-active"
              >
                <Icon aria-hidden className="text-muted" />
                <span className="flex-1 truncate">{t.sections[id]}</span>
                <ChevronRight aria-hidden className="@3xl:hidden text-faint" />
              </Link>
            ))}
          </div>
        </div>
      ))}
    </nav>
  )
}
