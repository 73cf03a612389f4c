import {
  AtSign,
  Bell,
  Check,
  CheckCheck,
  CircleAlert,
  CircleCheck,
  CloudOff,
  Inbox as InboxIcon,
  MessageCircleQuestion,
  ShieldQuestion,
  X,
} from 'lucide-react'
import { Link } from 'wouter'
import { href } from '../app/place'
import { useToolTitle } from '../chat/cards/titles'
import { useStrings as useChatStrings } from '../chat/strings'
import { useFormat } from '../i18n/format'
import { useLink } from '../sync/account'
import { useSend } from '../sync/commands'
import { useMemberships, useProject } from '../sync/indexes'
import { Button, IconButton } from '../ui/Button'
import { cx } from '../ui/cx'
import { Empty } from '../ui/Empty'
import { Column, Page } from '../ui/Page'
import { Loading } from '../ui/Spinner'
import { type Entry, isNews, useInbox } from './entries'
import { useStrings } from './strings'

const ICONS = {
  mention: AtSign,
  question: MessageCircleQuestion,
  approval: ShieldQuestion,
  finished: CircleCheck,
  failed: CircleAlert,
  reminder: Bell,
}

export function Inbox() {
  const t = useStrings()
  const send = useSend()
  const entries = useInbox()
  const unread = entries?.filter(isNews).map(({ id }) => id) ?? []
  const offline = useLink() === 'offline'
  const markAll = unread.length > 0 && (
    <Button variant="ghost" icon={CheckCheck} onClick={() => send({ type: 'inbox.read', entries: unread })}>
      {t.markAll}
    </Button>
  )
  return (
    <Page title={t.inbox} action={markAll}>
      {entries?.length ? (
        <Column>
          <ul aria-label={t.inbox} className="-mx-2 -mt-3 grid grid-cols-1 gap-0.5">
            {entries.map((entry) => (
              <Row key={entry.id} entry={entry} />
            ))}
          </ul>
        </Column>
      ) : entries ? (
        <Empty icon={InboxIcon} title={t.empty} text={t.emptyText} />
      ) : offline ? (
        <Empty icon={CloudOff} title={t.notHeld} text={t.notHeldText} />
      ) : (
        <Loading />
      )}
    </Page>
  )
}

function Row({ entry }: { entry: Entry }) {
  const t = useStrings()
  const { newChat } = useChatStrings()
  const format = useFormat()
  const send = useSend()
  const toolTitle = useToolTitle()
  const { kind, project, chat, message, settled } = entry
  const projectName = useProject(project)?.name
  const shared = !useMemberships().get(project)?.private
  const news = isNews(entry)
  const Icon = ICONS[kind]
  const entries = [entry.id]
  return (
    <li className="group relative flex items-start gap-3 rounded-xl py-2.5 pr-1.5 pl-3 hover:bg-hover">
      <span
        className={cx(
          'relative mt-0.5 grid size-8 shrink-0 place-items-center rounded-full',
          news ? 'bg-accent-soft text-accent' : 'bg-sunken text-faint',
        )}
      >
        <Icon aria-hidden />
        {news && (
          <span
            role="img"
            aria-label={t.unread}
            className="absolute -top-px -right-px size-2.5 rounded-full bg-accent ring-2 ring-page"
          />
        )}
      </span>
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2">
          <Link
            href={href({ project, chat, message })}
            className={cx(
              'truncate after:absolute after:inset-0',
              news ? 'font-semibold' : 'font-medium text-muted',
            )}
          >
            {kind === 'mention' ? t.mention(entry.by.name) : t.kinds[entry.proposal ? 'proposal' : kind]}
          </Link>
          {entry.card > 0 && (
            <span
              className={cx(
                'rounded-md px-1.5 font-medium text-xs leading-5',
                settled ? 'bg-active text-muted' : 'bg-warning-soft text-warning',
              )}
            >
              {settled ? t.settled : t.open}
            </span>
          )}
        </div>
        <p dir="auto" className={cx('wrap-anywhere line-clamp-2', !news && 'text-muted')}>
          {kind === 'approval' ? toolTitle(entry.text) : entry.text}
        </p>
        <p className="mt-0.5 flex gap-1 text-faint text-xs">
          <span className="truncate">
            {[shared && projectName, entry.title || newChat].filter(Boolean).join(' / ')}
          </span>
          <time className="shrink-0">· {format.moment(entry.at)}</time>
        </p>
      </div>
      <IconButton
        size="sm"
        icon={news ? Check : X}
        label={news ? t.markRead : t.remove}
        className="relative opacity-0 touch:opacity-100 focus-visible:opacity-100 group-hover:opacity-100"
        onClick={() => send({ type: news ? 'inbox.read' : 'inbox.remove', entries })}
      />
    </li>
  )
}
