import { Clock, Pencil, Undo2 } from 'lucide-react'
import { memo, type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react'
import type { Mention } from '../../api.generated'
import { move } from '../../app/place'
import { Attachments, asAttached } from '../../files/Attachments'
import { nameOf } from '../../files/paths'
import { putInDraft, useUploads } from '../../files/useUploads'
import { useCommon } from '../../i18n/common'
import { useFormat } from '../../i18n/format'
import { useSought } from '../../search/sought'
import { useAccount, useSession } from '../../sync/account'
import { draftDoc, useSend } from '../../sync/commands'
import { Button, IconButton } from '../../ui/Button'
import { CopyButton, copyText } from '../../ui/CopyButton'
import { cx } from '../../ui/cx'
import { deferred } from '../../ui/deferred'
import { Textarea } from '../../ui/Input'
import { Notice } from '../../ui/Notice'
import { toast } from '../../ui/toast'
import { Byline } from '../company/Byline'
import { Mentioning } from '../company/Mentioning'
import { useScope, useTip } from '../context'
import { isSendKey, useSizeProblem } from '../sending'
import { messageText } from '../text'
import { ARTICLE, Branches, ON_HOVER } from './Actions'
import { MessageActions } from './MessageActions'
import type { Unsent } from './pending'
import { useStrings } from './strings'
import type { Row } from './thread'

const Transcript = deferred(async () => (await import('../../speech/Transcript')).Transcript)
const Expansion = deferred(async () => (await import('../../skills/Expansion')).Expansion)
const TaskCard = deferred(async () => (await import('../../crew/TaskCard')).TaskCard)

/** A longer message is cut short until the reader asks for all of it. */
const PREVIEW = 1500

const FOOTER = 'flex h-8 touch:h-11 items-center justify-end'

const ATTACHED = 'ml-auto max-w-[85%] flex-wrap justify-end not-nth-last-2:mb-1.5'

interface BubbleProps {
  id?: string
  text: string
  mentions?: Mention[]
  pale?: boolean
  aside?: boolean
  children?: ReactNode
}

function Bubble({ id, text, mentions = [], pale, aside, children }: BubbleProps) {
  const t = useStrings()
  const [whole, setWhole] = useState(false)
  if (useSought(id) && !whole) setWhole(true)
  const cut = !whole && text.length > PREVIEW
  if (!text.trim()) return null
  return (
    <div
      className={cx(
        'ml-auto w-fit max-w-[85%] rounded-2xl border px-3.5 py-2 text-base',
        aside ? 'border-line-strong' : 'border-transparent border-dashed bg-active',
        pale && 'animate-pale',
      )}
    >
      {children}
      <p data-words dir="auto" className="wrap-anywhere whitespace-pre-wrap">
        <Mentioning text={cut ? text.slice(0, PREVIEW).toWellFormed() : text} mentions={mentions} />
        {cut && '…'}
      </p>
      {cut && (
        <button type="button" className="font-medium text-accent text-sm" onClick={() => setWhole(true)}>
          {t.showAll}
        </button>
      )}
    </div>
  )
}

function Quote({ text, children }: { text: string; children?: ReactNode }) {
  return (
    <blockquote className="my-1.5 border-accent border-l-2 pl-2.5 text-muted text-sm">
      {children}
      <p className="wrap-anywhere line-clamp-4 whitespace-pre-wrap">{text}</p>
    </blockquote>
  )
}

function Mark({ children }: { children: ReactNode }) {
  return (
    <span className="ml-1.5 flex shrink-0 animate-late items-center gap-1 text-faint text-xs">
      <Clock aria-hidden className="size-3" />
      {children}
    </span>
  )
}

export function UnsentMessage({ message }: { message: Unsent }) {
  const t = useStrings()
  const account = useAccount()
  const { chat, shared } = useScope()
  const attachments = message.attachments ?? []
  const uploads = useUploads().filter(({ id }) => attachments.some(({ upload_id }) => upload_id === id))
  const files = message.done
    ? attachments.map(({ file_id, name }) => ({ id: file_id, name }))
    : uploads.map(asAttached)

  function takeBack() {
    account.device.cancel(message.id)
    putInDraft(account, draftDoc(account.session.person.id, chat), message.text, uploads)
  }
  return (
    <article aria-label={t.you} className={ARTICLE}>
      {shared && <Byline author={account.session.person} aside={message.aside} />}
      <Attachments files={files} className={ATTACHED} />
      <Bubble text={message.text} aside={message.aside}>
        {message.quote && <Quote text={message.quote} />}
      </Bubble>
      <div className={FOOTER}>
        <span className={ON_HOVER}>
          <CopyButton label={t.copyMessage} text={message.text} />
        </span>
        {uploads.some((upload) => !upload.done) && (
          <IconButton size="sm" icon={Undo2} label={t.cancelSending} onClick={takeBack} />
        )}
        {!message.done && <Mark>{t.unsent}</Mark>}
      </div>
    </article>
  )
}

/** `edited` is the text of an edit that is still in the outbox. */
export const UserMessage = memo(function UserMessage({ row, edited }: { row: Row; edited?: string }) {
  const t = useStrings()
  const format = useFormat()
  const { chat, canEdit, shared, openFile } = useScope()
  const { leaf, busy } = useTip()
  const send = useSend()
  const { message } = row
  const mine = useSession().person.id === message.author.id
  const unread = message.status === 'queued'
  const aside = message.aside && !message.task
  const text = edited ?? messageText(row.doc, row.parts)
  // The leaf that the editor opened on goes with the edit, so the server can tell if the chat moved on meanwhile.
  const [editing, setEditing] = useState<{ leaf: string | null }>()
  const target = { chat_id: chat, message_id: message.id }
  const files = row.parts.flatMap(({ part }) =>
    part.type === 'file'
      ? { id: part.file, name: nameOf(part.path), size: part.size, version: part.version }
      : [],
  )

  return (
    <article id={message.id} aria-label={mine ? t.you : message.author.name} className={ARTICLE}>
      {(shared || message.author.id === 'agent') && <Byline author={message.author} aside={aside} />}
      <Attachments files={files} onOpen={openFile} className={ATTACHED} />
      {row.parts.map(
        ({ key, part }) =>
          part.type === 'file' &&
          part.heard && <Transcript key={key} name={nameOf(part.path)} heard={part.heard} />,
      )}
      {editing ? (
        <Editor
          initial={text}
          note={editing.leaf ? t.editBranches : undefined}
          onClose={() => setEditing(undefined)}
          onSave={(text) => {
            send({ type: 'message.edit', ...target, text, leaf: editing.leaf })
            move({ message: undefined }, true)
          }}
        />
      ) : (
        <>
          <Bubble
            text={text}
            mentions={edited === undefined ? message.mentions : []}
            pale={unread}
            id={message.id}
            aside={aside}
          >
            {row.parts.map(
              ({ key, part }) =>
                part.type === 'selection' && (
                  <Quote key={key} text={part.text}>
                    <button
                      type="button"
                      className="font-medium text-accent text-xs hover:underline"
                      onClick={() => openFile(part.file)}
                    >
                      {part.path}
                    </button>
                  </Quote>
                ),
            )}
          </Bubble>
          {message.expansion && <Expansion text={message.expansion} />}
          {message.task && <TaskCard id={message.task.chat} />}
          <div className={FOOTER}>
            <span className={cx('flex min-w-0 items-center', unread ? 'animate-late' : ON_HOVER)}>
              {!unread && (
                <time className="mr-1.5 truncate text-faint text-xs touch:hidden">
                  {format.moment(message.at)}
                </time>
              )}
              <MessageActions
                row={row}
                note={format.moment(message.at)}
                actions={[
                  mine &&
                    canEdit &&
                    !message.task && {
                      icon: Pencil,
                      label: t.edit,
                      disabled: busy && !unread,
                      run: () => setEditing({ leaf: unread ? null : (leaf ?? message.id) }),
                    },
                  mine &&
                    canEdit &&
                    unread && {
                      icon: Undo2,
                      label: t.withdraw,
                      run: () => send({ type: 'message.withdraw', ...target }),
                    },
                ]}
              />
            </span>
            <Branches row={row} />
            {edited !== undefined ? <Mark>{t.unsent}</Mark> : unread && <Mark>{t.unread}</Mark>}
          </div>
        </>
      )}
    </article>
  )
})

function Editor(props: { initial: string; note?: string; onSave(text: string): void; onClose(): void }) {
  const t = useStrings()
  const common = useCommon()
  const [text, setText] = useState(props.initial)
  const problem = useSizeProblem(text)
  const valid = !!text.trim() && !problem

  // The message can leave the screen under the editor, as when someone stops the turn or switches branch.
  const settled = useRef(false)
  const rescue = useEffectEvent(() => {
    if (!settled.current && text !== props.initial)
      toast(t.editDropped, { label: common.copy, run: () => copyText(text) })
  })
  useEffect(() => () => rescue(), [])

  function close() {
    settled.current = true
    props.onClose()
  }
  function save() {
    if (!valid) return
    close()
    props.onSave(text)
  }
  return (
    <div className="mb-2 grid gap-2">
      <Textarea
        autoFocus
        aria-label={t.edit}
        value={text}
        className="max-h-[calc(50*var(--vh))] text-base"
        onFocus={(event) => event.target.setSelectionRange(text.length, text.length)}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Escape' && !isSendKey(event)) return
          event.preventDefault()
          if (event.key === 'Escape') close()
          else save()
        }}
      />
      {problem && <Notice tone="danger">{problem}</Notice>}
      <div className="flex items-center justify-end gap-2">
        <p className="flex-1 text-faint text-xs">{props.note}</p>
        <Button size="sm" onClick={close}>
          {common.cancel}
        </Button>
        <Button size="sm" variant="primary" disabled={!valid} onClick={save}>
          {common.save}
        </Button>
      </div>
    </div>
  )
}
