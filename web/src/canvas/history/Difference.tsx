import { Equal, UnfoldVertical } from 'lucide-react'
import { useMemo, useState } from 'react'
import { cx } from '../../ui/cx'
import { Empty } from '../../ui/Empty'
import { isProse } from '../kinds'
import { LongList } from '../LongList'
import { compare, countWords, folded, type Row } from './compare'
import { useStrings } from './strings'

const EDGES = {
  same: 'border-transparent text-muted',
  mixed: 'border-accent/50',
  added: 'border-success bg-success-soft',
  removed: 'border-danger bg-danger-soft',
}

function Line({ row: { side, pieces }, prose }: { row: Row; prose: boolean }) {
  const t = useStrings()
  const tinted = pieces.length > 1 || side === 'mixed'
  return (
    <div className={cx('wrap-anywhere min-h-[1lh] whitespace-pre-wrap border-l-2 px-3', EDGES[side])}>
      {pieces.map(({ side, text }, index) => {
        if (side === 'same') return text
        const Tag = side === 'added' ? 'ins' : 'del'
        return (
          <Tag
            // biome-ignore lint/suspicious/noArrayIndexKey: pieces have no identity but their place
            key={index}
            // Screen readers pass over <ins> and <del> by default.
            data-said={`${t[side]}: `}
            className={cx(
              'relative rounded-xs [del+&]:ml-0.5 before:sr-only before:content-[attr(data-said)]',
              side === 'added' ? 'no-underline' : 'text-danger decoration-danger/60',
              side === 'removed' && !prose && 'no-underline',
              tinted && (side === 'added' ? 'bg-success/20' : 'bg-danger/12'),
            )}
          >
            {text}
          </Tag>
        )
      })}
    </div>
  )
}

const typeOf = (path: string) => (isProse(path) ? 'text-base' : 'font-mono text-[0.8125rem] leading-[1.65]')

export function WholeText({ path, text }: { path: string; text: string }) {
  const t = useStrings()
  const lines = useMemo(() => text.split(/\r?\n/), [text])
  return (
    <LongList label={t.views.whole} items={lines} whole={2000} className={cx('py-3', typeOf(path))}>
      {(line, index) => (
        <div key={index} className="wrap-anywhere min-h-[1lh] max-w-3xl whitespace-pre-wrap px-4">
          {line}
        </div>
      )}
    </LongList>
  )
}

/** What turns one text into another. */
export function Difference({ path, before, after }: { path: string; before: string; after: string }) {
  const t = useStrings()
  const prose = isProse(path)
  const [opened, setOpened] = useState<number[]>([])
  const rows = useMemo(() => compare(before, after, prose), [before, after, prose])
  const shown = useMemo(() => folded(rows, opened), [rows, opened])
  const [added, removed] = useMemo(() => [countWords(rows, 'added'), countWords(rows, 'removed')], [rows])
  if (rows.every(({ side }) => side === 'same')) return <Empty icon={Equal} title={t.same} />
  return (
    <>
      <p className="flex shrink-0 gap-3 px-4 pt-3 pb-2 text-xs tabular-nums empty:p-1.5">
        {added > 0 && <span className="text-success">{t.wordsAdded(added)}</span>}
        {removed > 0 && <span className="text-danger">{t.wordsRemoved(removed)}</span>}
      </p>
      <LongList label={t.changes} items={shown} whole={500} className={cx('pb-4', typeOf(path))}>
        {(item, index) => (
          <div key={index} className={cx('px-4', prose && 'max-w-3xl')}>
            {'count' in item ? (
              <button
                type="button"
                onClick={() => setOpened([...opened, item.start])}
                className="my-1.5 flex h-7 touch:h-9 w-full items-center gap-2 rounded-lg bg-hover px-3 font-sans text-muted text-xs hover:bg-active"
              >
                <UnfoldVertical aria-hidden className="size-3.5" />
                {t.unchanged(item.count)}
              </button>
            ) : (
              <Line row={item} prose={prose} />
            )}
          </div>
        )}
      </LongList>
    </>
  )
}
