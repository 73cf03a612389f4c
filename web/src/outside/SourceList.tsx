import { useState } from 'react'
import type { Source } from '../api.generated'
import { Fold } from '../chat/Fold'
import { defineStrings, pluralEn, pluralRu } from '../i18n/language'
import { Notice } from '../ui/Notice'
import { type Evidence, sourcesOf } from './evidence'

const useStrings = defineStrings(
  {
    sources: 'Sources',
    found: (n: number) => `${pluralEn(n, 'search result', 'search results')}, not opened`,
    incomplete: 'The search was incomplete.',
    searches: (n: number) => `${pluralEn(n, 'search', 'searches')} did not finish.`,
    pages: (n: number) => `${pluralEn(n, 'page', 'pages')} could not be read.`,
    delegated: 'A subagent or a task could not finish a search or read a page.',
    engines: (names: string) => `Engines that did not answer: ${names}.`,
  },
  {
    sources: 'Источники',
    found: (n: number) => `Не открыто: ${pluralRu(n, 'результат', 'результата', 'результатов')} поиска`,
    incomplete: 'Поиск неполный.',
    searches: (n: number) => `Не завершено запросов: ${n}.`,
    pages: (n: number) => `Не прочитано страниц: ${n}.`,
    delegated: 'Субагент или задача не смогли завершить поиск или прочитать страницу.',
    engines: (names: string) => `Не ответили поисковые системы: ${names}.`,
  },
)

export function SourceList({ calls }: { calls: Evidence[] }) {
  const t = useStrings()
  const [open, setOpen] = useState(false)
  const { read, found, failedSearches, unreadPages, delegatedGap, failedEngines } = sourcesOf(calls)
  const gaps = [
    failedSearches > 0 && t.searches(failedSearches),
    unreadPages > 0 && t.pages(unreadPages),
    delegatedGap && t.delegated,
    failedEngines.length > 0 && t.engines(failedEngines.join('; ')),
  ].filter(Boolean)
  if (!(read.length || found.length || gaps.length)) return null
  return (
    <section aria-label={t.sources} className="grid grid-cols-1 gap-1">
      {read.length + found.length > 0 && <p className="font-medium text-faint text-xs">{t.sources}</p>}
      {read.length > 0 && <Links sources={read} />}
      {found.length > 0 && (
        <Fold open={open} onToggle={setOpen} className="justify-self-start text-xs">
          {t.found(found.length)}
        </Fold>
      )}
      {open && <Links sources={found} />}
      {gaps.length > 0 && (
        <Notice tone="warning">
          <span className="font-medium">{t.incomplete}</span> {gaps.join(' ')}
        </Notice>
      )}
    </section>
  )
}

/** The host always shows, since a page chooses its own title. No icons are fetched: that would tell the site. */
function Links({ sources }: { sources: Source[] }) {
  return (
    <ul className="grid grid-cols-1">
      {sources.map(({ url, title }) => {
        const address = /^https?:/i.test(url) && URL.canParse(url) ? new URL(url) : undefined
        return (
          <li key={url || title} className="flex h-6 touch:h-9 items-center gap-2">
            {address ? (
              <>
                <a
                  href={url}
                  title={url}
                  target="_blank"
                  rel="noopener noreferrer"
                  className="truncate text-accent hover:underline"
                >
                  {title || address.host + address.pathname}
                </a>
                <span className="max-w-1/2 shrink-0 truncate text-faint text-xs">{address.host}</span>
              </>
            ) : (
              <span className="truncate">{title}</span>
            )}
          </li>
        )
      })}
    </ul>
  )
}
