import type { Element, Root } from 'hast'
import type { Nodes, RootContent } from 'mdast'
import { toHast } from 'mdast-util-to-hast'
import remarkGfm from 'remark-gfm'
import remarkParse from 'remark-parse'
import remend from 'remend'
import { unified } from 'unified'
import { remarkChatSyntax } from './syntax'

const parser = unified().use(remarkParse).use(remarkGfm, { singleTilde: false }).use(remarkChatSyntax)
const CLOSING_FENCE = /\n[ \t>]*(```|~~~)[`~]*$/

const parse = (source: string) => parser.parse(source).children
const startOf = (node: RootContent) => node.position?.start.offset ?? 0

function elementsOf(children: RootContent[]): Element[] {
  const tree = toHast({ type: 'root', children }) as Root
  return tree.children.filter((node) => node.type === 'element')
}

/** The top-level elements of a whole text. No HTML is parsed, so there is none to sanitise. */
export const blocksOf = (source: string) => elementsOf(parse(source))

/** More text can change the last block, and join it to one that it touches or to a list: `2` becomes `2.`. */
function countFinished(nodes: RootContent[]): number {
  const [before, last] = nodes.slice(-2)
  if (!before || !last) return 0
  const apart = (last.position?.start.line ?? 0) > (before.position?.end.line ?? 0) + 1
  return nodes.length - (apart && before.type !== 'list' ? 1 : 2)
}

function markOpenFence(node: Nodes | undefined) {
  if (node?.type === 'code') node.data = { hProperties: { dataOpen: true } }
  else if (node && 'children' in node) markOpenFence(node.children.at(-1))
}

/**
 * Reads a text again each time that it has grown. Finished blocks are not parsed again and keep their identity,
 * so references and footnotes, which reach across blocks, wait for `blocksOf`.
 */
export function growingBlocks(): (source: string) => Element[] {
  let finished = { source: '', blocks: [] as Element[] }
  return (source) => {
    if (!source.startsWith(finished.source)) finished = { source: '', blocks: [] }
    const fresh = source.slice(finished.source.length)
    let nodes = parse(fresh)
    const done = nodes.splice(0, countFinished(nodes))
    if (done.length && nodes[0]) {
      finished = {
        source: finished.source + fresh.slice(0, fresh.lastIndexOf('\n', startOf(nodes[0])) + 1),
        blocks: [...finished.blocks, ...elementsOf(done)],
      }
    }
    // Emphasis and links that are still open get closed, so that their marks never show.
    const rest = source.slice(finished.source.length)
    const mended = remend(rest, { htmlTags: false, katex: false })
    if (mended !== rest) nodes = parse(mended)
    if (!CLOSING_FENCE.test(rest.trimEnd())) markOpenFence(nodes.at(-1))
    return [...finished.blocks, ...elementsOf(nodes)]
  }
}
