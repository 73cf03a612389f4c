import { ArrowUp, Paperclip, Square, Users } from 'lucide-react'
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useEffect, useId, useState } from 'react'
import { asPicked, pickFiles } from '../../files/picking'
import { useStrings as useFileStrings } from '../../files/strings'
import { attach, useUploads } from '../../files/useUploads'
import { useAccount } from '../../sync/account'
import { useRights } from '../../sync/indexes'
import { IconButton } from '../../ui/Button'
import { cx } from '../../ui/cx'
import { deferred } from '../../ui/deferred'
import { isComposing, Option, useChoice } from '../../ui/Listbox'
import { touch } from '../../ui/media'
import { Notice } from '../../ui/Notice'
import { isSendKey, useSendMessage, useSizeProblem } from '../sending'
import { useStrings } from './strings'
import { type SlashCommand, type Suggestion, suggest } from './suggestions'
import { AGENT_NAME, useAside } from './useAside'
import { useDraft } from './useDraft'

const Tray = deferred(async () => (await import('../../files/Attachments')).Tray)

const Skills = deferred(
  async () => (await import('../../skills/InComposer')).InComposer,
  () => null,
)

const Dictation = deferred(
  async () => (await import('../../speech/Dictation')).Dictation,
  () => null,
)

interface Props {
  project: string
  chat?: string
  /** Whether the chat has no messages yet. */
  empty: boolean
  commands: SlashCommand[]
  files: { path: string }[]
  people: string[]
  /** What `@` can call besides the assistant. */
  agents: string[]
  /** Set while a turn runs. */
  onStop?(): void
  /** The controls to the left of the send button. */
  children: ReactNode
}

export function Composer({ project, chat, empty, commands, files, people, agents, onStop, children }: Props) {
  const t = useStrings()
  const listId = useId()
  const fileStrings = useFileStrings()
  const account = useAccount()
  const { doc, field, text, caret, onSelect, replace, capture } = useDraft(chat, project)
  const sendMessage = useSendMessage(project)
  const problem = useSizeProblem(text)
  const { shared } = useRights(project)
  const aside = useAside(chat ?? project, text, agents)
  const uploads = useUploads().filter(({ place }) => place === doc)
  const refused = uploads.some((upload) => upload.problem?.retry === false)
  const sendable = (!!text.trim() || uploads.length > 0) && !problem && !refused

  // biome-ignore lint/correctness/useExhaustiveDependencies: each chat that opens takes the focus
  useEffect(() => {
    if (!touch.get() && !document.activeElement?.closest('[contenteditable]')) field.current?.focus()
  }, [chat, field])

  const [shelf, setShelf] = useState<HTMLElement | null>(null)
  const [dismissedAt, setDismissedAt] = useState<string>()
  const callable = shared || agents.length ? [...agents, AGENT_NAME] : []
  const [skills, setSkills] = useState<SlashCommand[]>([])
  const slashed = [...commands, ...skills.filter(({ name }) => commands.every((it) => it.name !== name))]
  const suggestions = text === dismissedAt ? [] : suggest(text, caret, slashed, files, people, callable)
  const choice = useChoice(listId, suggestions, text, accept)

  function accept({ start, end, insert, run }: Suggestion) {
    replace(start, end, insert)
    run?.()
  }

  function callSkill(name: string) {
    const called = skills.find((skill) => text.startsWith(`/${skill.name} `))
    replace(0, called ? called.name.length + 2 : 0, `/${name} `)
    field.current?.focus()
  }

  function submit() {
    const captured = sendable && capture()
    if (!captured) return
    const attachments = uploads.map(({ id, name }) => ({ upload_id: id, file_id: id, name }))
    // All empty drafts have the same characters, so they cannot tell one message from another.
    const draft = captured.text ? captured.draft : undefined
    const sentTo = sendMessage(chat, captured.text, { draft, attachments, aside: aside.on }, captured.clear)
    if (aside.chosen && !chat) {
      aside.choose(false)
      aside.choose(true, sentTo)
    }
  }

  function onPaste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData
    // Office programs copy a picture of the text along with the text.
    if (!files.length || (types.includes('text/plain') && types.includes('text/html'))) return
    event.preventDefault()
    attach(account, doc, asPicked(files))
  }

  function onKeyDown(event: KeyboardEvent) {
    if (choice.current && !isComposing(event) && !event.shiftKey && ['Escape', 'Tab'].includes(event.key)) {
      event.preventDefault()
      return event.key === 'Tab' ? accept(choice.current) : setDismissedAt(text)
    }
    choice.onKeyDown(event)
    if (event.defaultPrevented || !isSendKey(event)) return
    event.preventDefault()
    submit()
  }

  return (
    <>
      {problem && <Notice tone="danger">{problem}</Notice>}
      <div
        data-composer
        className={cx(
          'relative rounded-2xl border border-line-strong shadow-card transition-colors has-[textarea:focus]:border-accent/55',
          aside.on ? 'bg-sunken' : 'bg-raised',
        )}
      >
        {suggestions.length > 0 && (
          <div
            id={listId}
            role="listbox"
            aria-label={t.suggestions}
            className="absolute inset-x-0 bottom-full z-20 mb-2 max-h-[calc(36*var(--vh))] animate-appear overflow-y-auto rounded-xl border bg-raised p-1 shadow-pop"
          >
            {suggestions.map(({ icon, label, note }, index) => (
              <Option key={label} icon={icon} note={note} {...choice.option(index)}>
                {label}
              </Option>
            ))}
          </div>
        )}
        <div ref={setShelf} />
        {uploads.length > 0 && <Tray uploads={uploads} />}
        {/* The hidden copy of the text gives the field its height, in every browser. */}
        <div className="relative max-h-[calc(40*var(--vh))] overflow-hidden text-base touch:text-[1rem] *:px-4 *:pt-3 *:pb-1">
          <div
            aria-hidden
            data-text={`${text.slice(0, 10_000)} `}
            className="wrap-anywhere invisible min-h-12 whitespace-pre-wrap after:content-[attr(data-text)]"
          />
          <textarea
            ref={field}
            dir="auto"
            aria-label={t.message}
            aria-autocomplete="list"
            aria-controls={choice.activeId && listId}
            aria-activedescendant={choice.activeId}
            placeholder={aside.on ? t.talk : onStop ? t.steer : chat ? t.reply : t.ask}
            onKeyDown={onKeyDown}
            onSelect={onSelect}
            onPaste={onPaste}
            className="absolute inset-0 size-full resize-none outline-none"
          />
        </div>
        <div className="flex items-center gap-1 touch:gap-0.5 p-2 touch:p-1 pt-0.5 touch:pt-0">
          <IconButton
            icon={Paperclip}
            label={fileStrings.attach}
            onClick={() =>
              pickFiles((picked) => {
                attach(account, doc, picked)
                if (!touch.get()) field.current?.focus()
              })
            }
          />
          {shared && (
            <IconButton
              icon={Users}
              label={t.aside}
              aria-pressed={aside.on}
              disabled={aside.callsAgent}
              className="aria-pressed:bg-accent-soft! aria-pressed:text-accent!"
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => aside.choose(!aside.chosen)}
            />
          )}
          {children}
          <Dictation project={project} chat={chat} text={text} field={field} shelf={shelf} />
          {onStop && (
            <IconButton
              icon={Square}
              label={t.stop}
              keys="Esc"
              variant="secondary"
              className="rounded-full! *:size-3 *:fill-current"
              onClick={onStop}
            />
          )}
          {(sendable || !onStop) && (
            <IconButton
              icon={ArrowUp}
              label={t.send}
              variant="primary"
              className="rounded-full! *:stroke-[2.25]"
              disabled={!sendable}
              // The field keeps the focus, so a phone's keyboard stays up.
              onMouseDown={(event) => event.preventDefault()}
              onClick={submit}
            />
          )}
        </div>
      </div>
      {(empty || text.startsWith('/')) && (
        <Skills project={project} suggests={empty} onListed={setSkills} onChoose={callSkill} />
      )}
    </>
  )
}
