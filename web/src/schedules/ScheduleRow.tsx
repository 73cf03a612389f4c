import {
  Bell,
  CalendarClock,
  Ellipsis,
  KeyRound,
  MessageSquare,
  Pause,
  Pencil,
  Play,
  Trash2,
  Webhook,
  Zap,
} from 'lucide-react'
import { useState } from 'react'
import { Link } from 'wouter'
import type { Schedule } from '../api.generated'
import { go, href } from '../app/place'
import { useEntries } from '../crew/child'
import { useCommon } from '../i18n/common'
import { useSend } from '../sync/commands'
import { useRights } from '../sync/indexes'
import { IconButton } from '../ui/Button'
import { cx } from '../ui/cx'
import { Confirm } from '../ui/Dialog'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { toast } from '../ui/toast'
import { HookDialog } from './HookDialog'
import { ScheduleDialog } from './ScheduleDialog'
import { useStrings } from './strings'
import { useWords } from './words'

const ICONS = { task: CalendarClock, reminder: Bell, webhook: Webhook }

export const isOver = ({ kind, upcoming }: Schedule) => kind !== 'webhook' && !upcoming.length

/** A schedule with its controls, on the page and on the card in a chat. */
export function ScheduleRow({ schedule }: { schedule: Schedule }) {
  const t = useStrings()
  const common = useCommon()
  const words = useWords()
  const send = useSend()
  const { id: schedule_id, project, chat, kind, paused, last } = schedule
  const { edit, shared } = useRights(project)
  const entries = useEntries(project)
  const hasChat = entries.has(chat)
  const [dialog, setDialog] = useState<'edit' | 'hook' | 'delete'>()
  const close = () => setDialog(undefined)
  const openChat = () => go({ project, chat })
  const Icon = ICONS[kind]
  const [next] = schedule.upcoming
  const trouble =
    paused && paused !== 'person' ? t.paused[paused] : schedule.delayed && t.delayed(schedule.delayed)
  const state = paused
    ? !trouble && t.paused.person
    : next
      ? t.next(words.moment(next))
      : isOver(schedule) && t.over
  const facts = [words.timing(schedule.timing), state, shared && schedule.owner.name].filter(Boolean)
  const ran = last && t.last(words.moment(last.at))

  function run() {
    send({ type: 'schedule.run', schedule_id })
    toast(t.started, { label: t.openChat, run: openChat })
  }
  return (
    <div className="flex items-start gap-3">
      <Icon
        role="img"
        aria-label={t.kinds[kind]}
        className={cx('mt-0.5', paused || isOver(schedule) ? 'text-faint' : 'text-accent')}
      />
      <div className="wrap-anywhere grid min-w-0 flex-1 grid-cols-1 gap-0.5">
        <p dir="auto" className="font-medium">
          {schedule.title}
        </p>
        {schedule.prompt !== schedule.title && (
          <p dir="auto" className="line-clamp-2 text-muted">
            {schedule.prompt}
          </p>
        )}
        <p className="text-faint text-xs">
          {facts.join(' · ')}
          {ran && ' · '}
          {last?.task && entries.has(last.task) ? (
            <Link href={href({ project, chat: last.task })} className="text-accent hover:underline">
              {ran}
            </Link>
          ) : (
            ran
          )}
        </p>
        {trouble && <p className="text-warning text-xs">{trouble}</p>}
        {kind === 'webhook' && !schedule.has_secret && (
          <p className="text-warning text-xs">
            {t.noSecret}{' '}
            {edit && (
              <button type="button" className="font-medium text-accent" onClick={() => setDialog('hook')}>
                {t.getSecret}
              </button>
            )}
          </p>
        )}
      </div>
      <span className="-my-1 -mr-1.5 flex">
        {edit && hasChat && !isOver(schedule) && (
          <IconButton
            icon={paused ? Play : Pause}
            label={paused ? t.resume : t.pause}
            onClick={() => send({ type: 'schedule.pause', schedule_id, paused: !paused })}
          />
        )}
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label={t.actions(schedule.title)} />}>
          <MenuItem icon={MessageSquare} disabled={!hasChat} onSelect={openChat}>
            {t.openChat}
          </MenuItem>
          {edit && (
            <>
              <MenuItem icon={Zap} disabled={!hasChat} onSelect={run}>
                {t.run}
              </MenuItem>
              <MenuItem icon={Pencil} onSelect={() => setDialog('edit')}>
                {t.edit}
              </MenuItem>
              {kind === 'webhook' && (
                <MenuItem icon={KeyRound} onSelect={() => setDialog('hook')}>
                  {t.connect}
                </MenuItem>
              )}
              <MenuSeparator />
              <MenuItem danger icon={Trash2} onSelect={() => setDialog('delete')}>
                {common.delete}
              </MenuItem>
            </>
          )}
        </Menu>
      </span>
      {dialog === 'edit' && <ScheduleDialog project={project} schedule={schedule} onClose={close} />}
      {dialog === 'hook' && <HookDialog schedule={schedule} onClose={close} />}
      {dialog === 'delete' && (
        <Confirm
          title={t.deleteTitle}
          description={t.deleteText}
          action={common.delete}
          onClose={close}
          onConfirm={() => send({ type: 'schedule.delete', schedule_id })}
        />
      )}
    </div>
  )
}
