import { useCallback, useLayoutEffect, useRef, useState } from 'react'

/** Within this many pixels of the end, the reader counts as being at the bottom. */
const SLACK = 24

/**
 * Follows growing content while the reader is at the bottom. Anywhere else it holds the topmost message still,
 * whatever loads or resizes above it. Messages are the content's `article` children.
 */
export function useScroll(startAtBottom: boolean, follow: boolean) {
  const viewport = useRef<HTMLElement>(null)
  const content = useRef<HTMLDivElement>(null)
  const [atBottom, setAtBottom] = useState(startAtBottom)
  const held = useRef({
    following: startAtBottom,
    scrollTop: 0,
    anchor: null as HTMLElement | null,
    offset: 0,
  })

  const remember = useCallback((following: boolean) => {
    const scrollTop = viewport.current?.scrollTop ?? 0
    const articles = [...(content.current?.querySelectorAll<HTMLElement>(':scope > article') ?? [])]
    const anchor = following
      ? null
      : (articles.find((one) => one.offsetTop + one.offsetHeight > scrollTop) ?? null)
    held.current = { following, scrollTop, anchor, offset: anchor?.offsetTop ?? 0 }
    setAtBottom(following)
  }, [])

  const toBottom = useCallback(() => {
    viewport.current?.scrollTo({ top: viewport.current.scrollHeight })
    remember(true)
  }, [remember])

  const toMessage = useCallback(
    (article: HTMLElement) => {
      viewport.current?.scrollTo({ top: article.offsetTop - 16 })
      remember(false)
    },
    [remember],
  )

  useLayoutEffect(() => {
    const [outer, inner] = [viewport.current, content.current]
    if (!outer || !inner) return
    const settle = () => {
      // A hidden pane has no geometry to go by.
      if (!outer.clientHeight) return
      const { following, scrollTop, anchor, offset } = held.current
      const gap = outer.scrollHeight - outer.clientHeight - outer.scrollTop
      const rose = outer.scrollTop < scrollTop - 1 && gap > 1
      if (following && !rose) return toBottom()
      if (anchor?.isConnected && anchor.offsetTop !== offset) outer.scrollTop += anchor.offsetTop - offset
      remember(follow && !rose && outer.scrollHeight - outer.clientHeight - outer.scrollTop < SLACK)
    }
    // Opening a fold is a wish to read it, so the view must not run on to the bottom.
    const unfold = (event: Event) => {
      if ((event.target as Element).closest('[data-fold][aria-expanded=false]')) remember(false)
    }
    const observer = new ResizeObserver(settle)
    observer.observe(outer)
    observer.observe(inner)
    // Content that shrinks and grows again within a frame drags the view up, which would pass for the reader's doing.
    const rows = new MutationObserver(settle)
    rows.observe(inner, { childList: true })
    outer.addEventListener('scroll', settle, { passive: true })
    outer.addEventListener('click', unfold)
    return () => {
      observer.disconnect()
      rows.disconnect()
      outer.removeEventListener('scroll', settle)
      outer.removeEventListener('click', unfold)
    }
  }, [follow, remember, toBottom])

  return { viewport, content, atBottom, toBottom, toMessage }
}
