import { CircleStop, Play, RefreshCw, Volume2, VolumeX } from 'lucide-react'
import { navigate } from 'wouter/use-browser-location'
import type { Cause, Message } from '../../api.generated'
import { move } from '../../app/place'
import { useFormat } from '../../i18n/format'
import { translated } from '../../i18n/refusals'
import { canRead, startReading, stopReading, useIsBeingRead } from '../../speech/useReading'
import { useSession } from '../../sync/account'
import { type Command, useSend } from '../../sync/commands'
import { Button } from '../../ui/Button'
import { cx } from '../../ui/cx'
import { Notice } from '../../ui/Notice'
import { useAwaited, useScope, useTip } from '../context'
import { modelName } from '../modelName'
import { useSendMessage } from '../sending'
import { messageText } from '../text'
import { Branches, ON_HOVER } from './Actions'
import { Changes } from './Changes'
import { MessageActions } from './MessageActions'
import { useStrings } from './strings'
import type { Row } from './thread'

/** The causes for which the server's words add something to the translated ones. */
const DETAILED: Cause['kind'][] = ['model', 'repeating', 'budget', 'rights', 'speech']

/** What follows an answer's text once it is over: why it ended, what it changed, and what can be done next. */
export function Ending({ row, last }: { row: Row; last: boolean }) {
  const t = useStrings()
  const { project, chat, canEdit } = useScope()
  const { leaf, busy } = useTip()
  const { admin } = useSession()
  const send = useSend()
  const sendMessage = useSendMessage(project)
  const { message } = row
  const { cause, status } = message
  const target = { chat_id: chat, message_id: message.id }
  const awaited = useAwaited((command) => 'message_id' in command && command.message_id === message.id)
  const isBeingRead = useIsBeingRead(message.id)
  const open = last && canEdit && !busy
  const act = (command: Command) => {
    send(command)
    move({ message: undefined }, true)
  }
  const resume = open && cause?.kind !== 'stale' && (
    <Button
      size="sm"
      icon={Play}
      disabled={awaited}
      onClick={() => act({ type: 'turn.continue', ...target })}
    >
      {t.continue}
    </Button>
  )
  return (
    <>
      {cause ? (
        <Notice
          className="mt-2"
          tone={status === 'failed' ? 'danger' : 'warning'}
          actions={
            open && (
              <>
                {admin && (cause.kind === 'no_model' || cause.kind === 'model') && (
                  <Button size="sm" onClick={() => navigate('/settings/models')}>
                    {t.modelSettings}
                  </Button>
                )}
                {resume}
              </>
            )
          }
        >
          {t.causes[cause.kind]} {DETAILED.includes(cause.kind) && translated(cause.message)}
        </Notice>
      ) : (
        (status === 'stopped' || status === 'interrupted' || status === 'failed') && (
          <div className="mt-1 flex min-h-7 items-center gap-2 text-faint">
            <CircleStop aria-hidden className="size-3.5" />
            <span className="mr-1">{t.ended[status]}</span>
            {status !== 'failed' && resume}
          </div>
        )
      )}
      {message.changes.length > 0 && <Changes row={row} />}
      <div className="mt-1 touch:mt-0 -ml-1.5 touch:-ml-3.5 flex h-8 touch:h-11 items-center">
        <Branches row={row} />
        <span className={cx('flex min-w-0 items-center', !last && !isBeingRead && ON_HOVER)}>
          <MessageActions
            row={row}
            note={message.usage ? t.tokenSplit(message.usage.input, message.usage.output) : undefined}
            actions={[
              canRead && {
                icon: isBeingRead ? VolumeX : Volume2,
                label: isBeingRead ? t.stopReading : t.readAloud,
                run: () =>
                  isBeingRead
                    ? stopReading()
                    : startReading(chat, message.id, messageText(row.doc, row.parts)),
              },
              canEdit &&
                !message.aside && {
                  icon: RefreshCw,
                  label: t.regenerate,
                  disabled: busy || awaited,
                  run: () => act({ type: 'answer.regenerate', ...target, leaf: leaf ?? message.id }),
                },
            ]}
          />
          <Figures message={message} />
        </span>
      </div>
      {open && message.replies.length > 0 && (
        <fieldset aria-label={t.quickReplies} className="mt-1 flex min-w-0 flex-wrap gap-2">
          {[...new Set(message.replies)].map((reply) => (
            <button
              key={reply}
              type="button"
              className="wrap-anywhere rounded-2xl border border-line-strong px-3 py-1.5 touch:py-2 text-left hover:border-accent hover:bg-accent-soft"
              onClick={() => sendMessage(chat, reply)}
            >
              {reply}
            </button>
          ))}
        </fieldset>
      )}
    </>
  )
}

function Figures({ message: { model, usage } }: { message: Message }) {
  const t = useStrings()
  const format = useFormat()
  const figures = [
    model && modelName(model),
    usage?.output && t.tokens(usage.input + usage.output),
    usage?.output && usage.seconds && t.speed(Math.round(usage.output / usage.seconds)),
    usage?.cost && format.money(usage.cost),
  ]
  return (
    <span
      title={usage ? t.tokenSplit(usage.input, usage.output) : undefined}
      className="ml-2 flex min-w-0 flex-wrap gap-x-1 text-faint text-xs leading-4"
    >
      {figures.filter(Boolean).map((figure, index, all) => (
        <span key={figure} className="truncate">
          {figure}
          {index < all.length - 1 && ' · '}
        </span>
      ))}
    </span>
  )
}
