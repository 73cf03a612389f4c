import { useEffect } from 'react'
import { placesOf } from './places'
import type { Sought } from './sought'

/** Highlights words in what an element shows, without touching its nodes, and scrolls to them. False if it has none. */
export function showWords(root: Element, words: string[]): boolean {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  const nodes: { node: Node; start: number }[] = []
  let text = ''
  while (walker.nextNode()) {
    nodes.push({ node: walker.currentNode, start: text.length })
    // Two nodes may be two paragraphs, so a word does not run from one into the next.
    text += `${walker.currentNode.nodeValue} `
  }
  const { spans, best } = placesOf(text, words)
  if (!best) return false
  const ranges = spans.map(([from, to]) => {
    const range = new Range()
    const { node = root, start = 0 } = nodes.findLast((one) => one.start <= from) ?? {}
    range.setStart(node, from - start)
    range.setEnd(node, Math.min(to - start, node.nodeValue?.length ?? 0))
    return range
  })
  CSS.highlights?.set('match', new Highlight(...ranges))
  centre(ranges[spans.indexOf(best)] as Range)
  return true
}

/** `scrollIntoView` takes only elements, and a paragraph can be taller than the window. */
function centre(range: Range) {
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    const { overflowX, overflowY } = getComputedStyle(box)
    const [word, room] = [range.getBoundingClientRect(), box.getBoundingClientRect()]
    if (
      /auto|scroll/.test(overflowY) &&
      (word.top < room.top || word.bottom > room.bottom - room.height / 4)
    ) {
      box.scrollTop += word.top - room.top - room.height / 3
    }
    if (/auto|scroll/.test(overflowX) && word.right > room.right) {
      box.scrollLeft += word.left - room.left - room.width / 3
    }
  }
}

/** Shows what is sought in an element, as soon as that is drawn in it. */
export function useShownWords(root: Element | null, sought: Sought | undefined) {
  useEffect(() => {
    if (!root || !sought?.words.length) return
    let frame = 0
    const attempt = () => {
      cancelAnimationFrame(frame)
      frame = requestAnimationFrame(() => showWords(root, sought.words) && observer.disconnect())
    }
    const observer = new MutationObserver(attempt)
    observer.observe(root, { childList: true, subtree: true })
    attempt()
    return () => {
      cancelAnimationFrame(frame)
      observer.disconnect()
    }
  }, [root, sought])
}
