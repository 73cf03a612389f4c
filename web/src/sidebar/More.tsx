import {
  Archive,
  Bot,
  Brain,
  CalendarClock,
  ChevronRight,
  Globe,
  LayoutGrid,
  ListTodo,
  Sparkles,
  Trash2,
  Users,
} from 'lucide-react'
import { Fragment } from 'react'
import { go, usePlace } from '../app/place'
import { useSession } from '../sync/account'
import { cx } from '../ui/cx'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { useStrings } from './strings'

/** A project's pages: what shapes the agent, work that runs by itself, other people, and what was put away. */
const GROUPS = [
  [
    { list: 'agents', icon: Bot },
    { list: 'skills', icon: Sparkles },
    { list: 'memory', icon: Brain },
  ],
  [
    { list: 'tasks', icon: ListTodo },
    { list: 'schedules', icon: CalendarClock },
  ],
  [
    { list: 'members', icon: Users },
    { list: 'boards', icon: Globe },
  ],
  [
    { list: 'archive', icon: Archive },
    { list: 'trash', icon: Trash2 },
  ],
] as const

export function More({ project, className }: { project: string; className: string }) {
  const t = useStrings()
  const shown = usePlace()?.list
  const isPrivate = useSession().project === project
  const trigger = (
    <button type="button" className={cx(className, shown && 'bg-active!')}>
      <LayoutGrid aria-hidden className="text-muted" />
      {t.more}{' '}
      <span className="min-w-0 flex-1 truncate text-right text-muted text-xs">
        {shown ? t[shown] : t.moreHint}
      </span>
      <ChevronRight aria-hidden className="-ml-1.5 size-3.5 text-faint" />
    </button>
  )
  return (
    <Menu trigger={trigger}>
      {GROUPS.map((pages, index) => (
        <Fragment key={pages[0].list}>
          {index > 0 && <MenuSeparator />}
          {pages.map(
            ({ list, icon }) =>
              !(list === 'members' && isPrivate) && (
                <MenuItem key={list} icon={icon} onSelect={() => go({ project, list })}>
                  {t[list]}
                </MenuItem>
              ),
          )}
        </Fragment>
      ))}
    </Menu>
  )
}
