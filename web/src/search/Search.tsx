import { CloudOff, Hourglass, Search as SearchIcon, X } from 'lucide-react'
import { type KeyboardEvent, useDeferredValue, useEffect, useId, useMemo, useState } from 'react'
import type { Hit } from '../api.generated'
import { go, openFile } from '../app/place'
import { useCommon } from '../i18n/common'
import { useDevice, useLink, useSession } from '../sync/account'
import { Button } from '../ui/Button'
import { cx } from '../ui/cx'
import { Modal, PANEL } from '../ui/Dialog'
import { isComposing, useChoice } from '../ui/Listbox'
import { Spinner } from '../ui/Spinner'
import { FilterBar } from './FilterBar'
import { type Asked, NO_FILTERS, narrowed } from './filters'
import { HitRow } from './HitRow'
import { findHeld } from './held'
import { seek } from './sought'
import { useStrings } from './strings'
import { useHeld } from './useHeld'
import { useServerHits } from './useServerHits'

const [FIRST, MOST] = [20, 200]
const MAX_QUERY = 500

function open({ kind, id, project, chat, page, line, snippet, marks }: Hit) {
  if (chat) go({ project, chat, message: kind === 'message' ? { id, page } : undefined })
  else openFile(project, id)
  if (line) seek({ id, line, page, words: [...new Set(marks.map((mark) => snippet.slice(...mark)))] })
}

export function Search({ project, onClose }: { project: string; onClose(): void }) {
  const t = useStrings()
  const common = useCommon()
  const id = useId()
  const me = useSession().person.id
  const offline = useLink() === 'offline'
  const [now] = useState(useDevice().now())
  const [typed, setTyped] = useState('')
  const [filters, setFilters] = useState(NO_FILTERS)
  const [limit, setLimit] = useState(FIRST)
  const q = typed.trim().toWellFormed()
  const asked = useMemo(
    (): Asked => ({ q, limit, ...narrowed(filters, project, now) }),
    [q, limit, filters, project, now],
  )

  const server = useServerHits(q && !offline ? asked : null)
  const alone = offline || server.failed
  const held = useHeld(project, alone)
  const settled = useDeferredValue(asked)
  const local = useMemo(
    () => findHeld(alone && settled.q ? held.all : held.names, settled, me),
    [alone, settled, held.all, held.names, me],
  )
  const found = server.found ?? local
  const hits = found.hits
  const busy = !!q && (alone ? !held.complete || settled !== asked : server.waiting)

  const choose = (hit: Hit) => {
    onClose()
    open(hit)
  }
  const choice = useChoice(id, hits, `${q} ${Object.values(filters)}`, choose)
  // Enter that comes before the answer means the answer's first hit, not the one that is about to go.
  const [entered, setEntered] = useState(false)
  useEffect(() => {
    if (!entered || busy) return
    setEntered(false)
    if (choice.current) choose(choice.current)
  })
  function onKeyDown(event: KeyboardEvent) {
    const early = event.key === 'Enter' && !isComposing(event) && busy && !alone
    setEntered(early)
    if (!early) choice.onKeyDown(event)
  }

  const note = offline ? t.offline : server.failed ? t.unavailable : found.indexing && t.indexing
  const NoteIcon = alone ? CloudOff : Hourglass
  const nothing = q || filters !== NO_FILTERS ? t.nothingFound : t.nothingYet
  return (
    <Modal label={t.search} onClose={onClose} className={cx(PANEL, 'max-w-2xl overflow-hidden max-sm:top-3')}>
      <div className="flex shrink-0 items-center gap-3 border-b pr-2 pl-4">
        <SearchIcon aria-hidden className="text-faint" />
        <input
          role="combobox"
          aria-expanded
          aria-controls={id}
          aria-activedescendant={choice.activeId}
          aria-label={t.search}
          placeholder={t.hint}
          enterKeyHint="go"
          maxLength={MAX_QUERY}
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value)
            setLimit(FIRST)
          }}
          onKeyDown={onKeyDown}
          className="h-13 min-w-0 flex-1 text-base outline-none"
        />
        {busy && (
          <span className="animate-late">
            <Spinner className="text-faint" />
          </span>
        )}
        <Button variant="ghost" icon={X} aria-label={common.close} onClick={onClose} className="px-2!" />
      </div>
      <FilterBar value={filters} onChange={setFilters} />
      <div className="max-h-[28rem] overflow-y-auto">
        <div id={id} role="listbox" aria-label={t.results} aria-busy={busy} className="p-1.5 empty:hidden">
          {hits.map((hit, index) => (
            <HitRow key={hit.id} hit={hit} here={project} {...choice.option(index)} />
          ))}
        </div>
        {found.more && (
          <div className="grid place-items-center px-4 pb-2 text-faint text-xs">
            {limit < MOST ? (
              <Button size="sm" variant="ghost" onClick={() => setLimit(Math.min(MOST, limit * 3))}>
                {t.more}
              </Button>
            ) : (
              t.narrow
            )}
          </div>
        )}
      </div>
      <p role="status" className={hits.length ? 'sr-only' : 'px-4 py-10 text-center text-muted'}>
        {busy ? t.searching : hits.length ? t.shown(hits.length) : nothing}
      </p>
      <p role="status" className="flex shrink-0 gap-2 border-t px-4 py-2 text-muted text-xs empty:hidden">
        {note && <NoteIcon aria-hidden className="mt-0.5 size-3.5! text-warning" />}
        {note}
      </p>
    </Modal>
  )
}
