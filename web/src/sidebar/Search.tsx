import { FileText, type LucideIcon, MessageSquare, Search as SearchIcon, TextQuote } from 'lucide-react'
import { useDeferredValue, useEffect, useId, useMemo, useState } from 'react'
import { go, openFile } from '../app/place'
import { useDevice } from '../sync/account'
import { type Chat, useChats, useFiles } from '../sync/indexes'
import { cx } from '../ui/cx'
import { Modal, PANEL } from '../ui/Dialog'
import { Option, useChoice } from '../ui/Listbox'
import { Spinner } from '../ui/Spinner'
import { type HeldMessage, heldMessages } from './heldMessages'
import { useStrings } from './strings'

const PER_KIND = 20
const BATCH = 50

interface Hit {
  key: string
  icon: LucideIcon
  text: string
  note?: string
  open(): void
}

function useHeldMessages(current: Chat[]) {
  const device = useDevice()
  // The chats are read once: a title that changes later must not start it all again.
  const [chats, setChats] = useState(current)
  if (!chats.length && current.length) setChats(current)
  const [held, setHeld] = useState({ messages: [] as HeldMessage[], complete: false })
  useEffect(() => {
    let open = true
    async function read() {
      for (let start = 0; open && start < chats.length; start += BATCH) {
        const batch = chats.slice(start, start + BATCH).map((chat) => heldMessages(device, chat.id))
        const found = (await Promise.all(batch)).flat()
        if (found.length) setHeld(({ messages }) => ({ messages: messages.concat(found), complete: false }))
      }
    }
    void read().finally(() => open && setHeld(({ messages }) => ({ messages, complete: true })))
    return () => {
      open = false
    }
  }, [device, chats])
  return held
}

/** One pattern for each word of the query. Russian is often typed with е in place of ё. */
function patterns(query: string): RegExp[] {
  const words = query.match(/\S+/g) ?? []
  return words.map(
    (word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/[её]/gi, '[её]'), 'iu'),
  )
}

export function Search({ project, onClose }: { project: string; onClose(): void }) {
  const t = useStrings()
  const id = useId()
  const chats = useChats(project)
  const files = useFiles(project)
  const held = useHeldMessages(chats)
  const [query, setQuery] = useState('')
  const settled = useDeferredValue(query)
  const words = useMemo(() => patterns(settled), [settled])

  const hits = useMemo((): Hit[] => {
    function first<T>(items: T[], text: (item: T) => string) {
      const found: T[] = []
      for (const item of items) {
        if (words.every((word) => word.test(text(item))) && found.push(item) === PER_KIND) break
      }
      return found
    }
    const titles = new Map(chats.map((chat) => [chat.id, chat.title]))
    return [
      ...first(chats, (chat) => chat.title).map((chat) => ({
        key: chat.id,
        icon: MessageSquare,
        text: chat.title || t.newChat,
        note: chat.archived ? t.archive : undefined,
        open: () => go({ project, chat: chat.id }),
      })),
      ...first(
        files.filter((file) => !file.trashed),
        (file) => file.path,
      ).map((file) => ({
        key: file.id,
        icon: FileText,
        text: file.path,
        open: () => openFile(project, file.id),
      })),
      ...first(words.length ? held.messages : [], (message) => message.text).map(({ chat, ref, text }) => ({
        key: ref.id,
        icon: TextQuote,
        text,
        note: titles.get(chat),
        open: () => go({ project, chat, message: ref }),
      })),
    ]
  }, [chats, files, held.messages, words, project, t])

  const choose = (hit: Hit) => {
    onClose()
    hit.open()
  }
  const choice = useChoice(id, hits, settled, choose)
  return (
    <Modal label={t.search} onClose={onClose} className={cx(PANEL, 'max-w-xl overflow-hidden')}>
      <div className="flex shrink-0 items-center gap-3 border-b px-4">
        <SearchIcon aria-hidden className="text-faint" />
        <input
          role="combobox"
          aria-expanded
          aria-controls={id}
          aria-activedescendant={choice.activeId}
          aria-label={t.search}
          placeholder={t.searchHint}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={choice.onKeyDown}
          className="h-13 min-w-0 flex-1 text-base outline-none"
        />
        {query && !held.complete && <Spinner className="text-faint" />}
      </div>
      <div
        id={id}
        role="listbox"
        aria-label={t.results}
        className="max-h-96 overflow-y-auto p-1.5 empty:hidden"
      >
        {hits.map((hit, index) => (
          <Option key={hit.key} icon={hit.icon} note={hit.note} {...choice.option(index)}>
            <Match text={hit.text} word={words[0]} />
          </Option>
        ))}
      </div>
      {!hits.length && (
        <p role="status" className="px-4 py-10 text-center text-muted">
          {query ? t.nothingFound : t.nothingYet}
        </p>
      )}
      <p className="shrink-0 border-t px-4 py-2 text-faint text-xs">{t.searchScope}</p>
    </Modal>
  )
}

function Match({ text, word }: { text: string; word?: RegExp }) {
  const match = word?.exec(text)
  if (!match) return text
  const start = match.index > 30 ? match.index - 20 : 0
  const end = match.index + match[0].length
  return (
    <>
      {start > 0 && '…'}
      {text.slice(start, match.index).toWellFormed()}
      <mark className="rounded-sm bg-accent-soft font-medium text-accent">{match[0]}</mark>
      {text.slice(end, end + 120)}
    </>
  )
}
