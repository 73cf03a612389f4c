import { ArrowDown, CloudOff, GitBranch, MessageSquareOff } from 'lucide-react'
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import type { Head, Ref } from '../../api.generated'
import { move } from '../../app/place'
import { useSeen } from '../../inbox/useSeen'
import { showWords } from '../../search/marking'
import { useSought } from '../../search/sought'
import { useDevice, useLink, useOutbox } from '../../sync/account'
import { useSend } from '../../sync/commands'
import { useLive } from '../../sync/live'
import { Button, IconButton } from '../../ui/Button'
import { deferred } from '../../ui/deferred'
import { Empty } from '../../ui/Empty'
import { Notice } from '../../ui/Notice'
import { Loading } from '../../ui/Spinner'
import { COLUMN, useScope } from '../context'
import { Announcer } from './Announcer'
import { Answer } from './Answer'
import { drawPending } from './pending'
import { StatusLine } from './StatusLine'
import { useStrings } from './strings'
import { type Beyond, Thread } from './thread'
import { UnsentMessage, UserMessage } from './UserMessage'
import { useScroll } from './useScroll'

const GoalTurn = deferred(async () => (await import('../../crew/Speaker')).GoalTurn)

const toLatest = () => move({ message: undefined }, true)

/** Give it a key that changes with the chat and the target. */
export function Transcript({ head, target }: { head?: Head; target?: Ref }) {
  const t = useStrings()
  const { chat, canEdit } = useScope()
  const device = useDevice()
  const send = useSend()
  const [thread] = useState(() => new Thread(device, chat, target))
  const view = useLive(thread)
  const { rows, unsent, edits } = drawPending(view.rows, useOutbox(), chat, thread.seen)
  const offline = useLink() === 'offline'
  const last = view.rows.at(-1)?.message
  const current = !target || (!!last && last.id === head?.leaf?.id)
  const { viewport, content, atBottom, toBottom, toMessage } = useScroll(!target, current)

  useSeen(
    chat,
    rows.map(({ message }) => message.id),
  )
  // Talk between people leaves the last answer open to Continue and its quick replies.
  const lastExchanged = unsent.every(({ aside }) => aside) && view.rows.findLast((row) => !row.message.aside)

  const newest = unsent.at(-1)?.id
  useLayoutEffect(() => {
    if (newest) toBottom()
  }, [newest, toBottom])

  const sought = useSought(target?.id)
  const placed = useRef(false)
  useLayoutEffect(() => {
    if (sought) placed.current = false
  }, [sought])
  useLayoutEffect(() => {
    const article = target && !placed.current && document.getElementById(target.id)
    if (!article) return
    // Until both sides have loaded, there may be too little around the message to scroll it to the top.
    placed.current = view.older !== 'loading' && view.newer !== 'loading'
    toMessage(article)
    article.dataset.linked = ''
    if (sought) showWords(article, sought.words)
  })

  const blank = !rows.length && !unsent.length
  return (
    <div className="relative min-h-0 flex-1">
      <section
        ref={viewport}
        data-gallery
        aria-label={t.transcript}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        tabIndex={0}
        className="relative h-full overflow-y-auto -outline-offset-2! [overflow-anchor:none] [scrollbar-gutter:stable_both-edges]"
      >
        <div
          ref={content}
          className={`${COLUMN} flex flex-col gap-3 touch:gap-1 pt-6 pb-4 ${blank ? 'h-full' : ''}`}
        >
          {!blank ? (
            rows.length > 0 && (
              <Edge
                beyond={view.older}
                root={viewport}
                count={rows.length}
                onNear={() => thread.extend('older')}
              />
            )
          ) : view.lost ? (
            <Empty icon={MessageSquareOff} title={t.lost} text={t.lostText}>
              <Button onClick={toLatest}>{t.latest}</Button>
            </Empty>
          ) : view.older === 'end' ? (
            <Empty icon={MessageSquareOff} title={t.noMessages} />
          ) : offline ? (
            <Empty icon={CloudOff} title={t.notHeld} text={t.notHeldText} />
          ) : (
            <Loading />
          )}
          {rows.map((row) =>
            row.message.goal_turn ? (
              <GoalTurn key={row.message.id} message={row.message} />
            ) : row.message.role === 'user' ? (
              <UserMessage key={row.message.id} row={row} edited={edits.get(row.message.id)} />
            ) : (
              <Answer key={row.message.id} row={row} last={current && row === lastExchanged} />
            ),
          )}
          <Edge
            beyond={view.newer}
            root={viewport}
            count={rows.length}
            onNear={() => thread.extend('newer')}
          />
          {current && unsent.map((message) => <UnsentMessage key={message.id} message={message} />)}
          {current && <StatusLine turn={head?.turn ?? null} rows={view.rows} />}
          {!current && last && view.newer === 'end' && (
            <Notice
              actions={
                canEdit && (
                  <Button
                    size="sm"
                    icon={GitBranch}
                    disabled={!!head?.turn}
                    onClick={() => {
                      send({ type: 'chat.switch', chat_id: chat, message_id: last.id })
                      toLatest()
                    }}
                  >
                    {t.useBranch}
                  </Button>
                )
              }
            >
              {t.otherBranch}
            </Notice>
          )}
        </div>
      </section>
      {!atBottom && !blank && (
        <div className="pointer-events-none absolute inset-x-0 bottom-3 flex justify-center *:pointer-events-auto *:rounded-full! *:shadow-card">
          {target ? (
            <Button size="sm" icon={ArrowDown} onClick={toLatest}>
              {t.latest}
            </Button>
          ) : (
            <IconButton variant="secondary" icon={ArrowDown} label={t.latest} onClick={toBottom} />
          )}
        </div>
      )}
      <Announcer row={current ? view.rows.findLast((row) => row.message.role === 'assistant') : undefined} />
    </div>
  )
}

interface EdgeProps {
  beyond: Beyond
  root: RefObject<HTMLElement | null>
  count: number
  onNear(): void
}

/** An end of the drawn rows, which asks for more as the reader nears it. */
function Edge({ beyond, root, count, onNear }: EdgeProps) {
  const t = useStrings()
  const offline = useLink() === 'offline'
  const element = useRef<HTMLDivElement>(null)
  const near = useEffectEvent(onNear)
  // biome-ignore lint/correctness/useExhaustiveDependencies: after new rows the edge may still be near, which only a new observer reports
  useEffect(() => {
    if (beyond !== 'more' || !element.current) return
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && near(), {
      root: root.current,
      rootMargin: '600px',
    })
    observer.observe(element.current)
    return () => observer.disconnect()
  }, [beyond, count, root])
  if (beyond === 'end') return null
  return (
    <div ref={element} className="grid h-16 place-items-center text-center text-faint">
      {beyond === 'loading' && (offline ? t.restNotHeld : <Loading />)}
    </div>
  )
}
