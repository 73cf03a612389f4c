import {
  closeSearchPanel,
  findNext,
  findPrevious,
  getSearchQuery,
  replaceAll,
  replaceNext,
  SearchQuery,
  setSearchQuery,
} from '@codemirror/search'
import type { Text } from '@codemirror/state'
import { EditorView, runScopeHandlers } from '@codemirror/view'
import { CaseSensitive, ChevronDown, ChevronUp, X } from 'lucide-react'
import { type KeyboardEvent, useDeferredValue, useLayoutEffect, useMemo, useRef } from 'react'
import { Button, IconButton } from '../ui/Button'
import { Input } from '../ui/Input'
import { isComposing } from '../ui/Listbox'
import type { Running } from './Editor'
import { useStrings } from './strings'

const COUNTED_MATCHES = 1000

function matchStarts(query: SearchQuery, doc: Text): number[] {
  const starts: number[] = []
  if (!query.valid) return starts
  const cursor = query.getCursor(doc)
  for (let match = cursor.next(); !match.done && starts.length < COUNTED_MATCHES; match = cursor.next()) {
    starts.push(match.value.from)
  }
  return starts
}

const onEnter = (action: (shift: boolean) => void) => (event: KeyboardEvent) => {
  if (event.key === 'Enter' && !isComposing(event)) action(event.shiftKey)
}

export function FindBar({ view, state }: Running) {
  const t = useStrings()
  const field = useRef<HTMLInputElement>(null)
  const query = getSearchQuery(state)
  const [countedQuery, countedDoc] = [useDeferredValue(query), useDeferredValue(state.doc)]
  const starts = useMemo(() => matchStarts(countedQuery, countedDoc), [countedQuery, countedDoc])
  const { from, empty } = state.selection.main
  const position = empty ? 0 : starts.indexOf(from) + 1
  const total = `${starts.length}${starts.length === COUNTED_MATCHES ? '+' : ''}`
  useLayoutEffect(() => {
    field.current?.focus()
    field.current?.select()
  }, [])

  function change(parts: { search?: string; replace?: string; caseSensitive?: boolean }) {
    const next = new SearchQuery({ ...query, ...parts, literal: true })
    view.dispatch({ effects: setSearchQuery.of(next) })
    if (!next.valid || parts.replace !== undefined) return
    const ahead = next.getCursor(view.state, from).next()
    const match = ahead.done ? next.getCursor(view.state, 0, from).next() : ahead
    if (match.done) return
    const selection = { anchor: match.value.from, head: match.value.to }
    view.dispatch({ selection, effects: EditorView.scrollIntoView(selection.anchor) })
  }

  return (
    <search
      className="grid grid-cols-[1fr_auto] items-center gap-x-2 gap-y-1.5 border-b bg-page px-3 py-2"
      onKeyDown={(event) =>
        runScopeHandlers(view, event.nativeEvent, 'search-panel') && event.preventDefault()
      }
    >
      <div className="relative">
        <Input
          ref={field}
          // CodeMirror puts the focus here when the shortcut is pressed again.
          main-field="true"
          aria-label={t.find}
          placeholder={t.find}
          value={query.search}
          onChange={(event) => change({ search: event.target.value })}
          onKeyDown={onEnter((shift) => (shift ? findPrevious : findNext)(view))}
          className="h-8! pr-20"
        />
        <output className="pointer-events-none absolute inset-y-0 right-2.5 flex items-center text-faint text-xs tabular-nums">
          {query.valid && (!starts.length ? t.noMatches : position ? `${position} / ${total}` : total)}
        </output>
      </div>
      <div className="flex justify-end gap-0.5">
        <IconButton
          size="sm"
          icon={CaseSensitive}
          label={t.matchCase}
          aria-pressed={query.caseSensitive}
          onClick={() => change({ caseSensitive: !query.caseSensitive })}
        />
        <IconButton size="sm" icon={ChevronUp} label={t.previous} onClick={() => findPrevious(view)} />
        <IconButton size="sm" icon={ChevronDown} label={t.next} onClick={() => findNext(view)} />
        <IconButton size="sm" icon={X} label={t.closeFind} onClick={() => closeSearchPanel(view)} />
      </div>
      {!state.readOnly && (
        <>
          <Input
            aria-label={t.replaceWith}
            placeholder={t.replaceWith}
            value={query.replace}
            onChange={(event) => change({ replace: event.target.value })}
            onKeyDown={onEnter(() => replaceNext(view))}
            className="h-8!"
          />
          <div className="flex gap-1.5">
            <Button size="sm" className="flex-1" onClick={() => replaceNext(view)}>
              {t.replace}
            </Button>
            <Button size="sm" aria-label={t.replaceAllLabel} onClick={() => replaceAll(view)}>
              {t.replaceAll}
            </Button>
          </div>
        </>
      )}
    </search>
  )
}
