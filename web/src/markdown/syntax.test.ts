import type { Nodes } from 'mdast'
import remarkParse from 'remark-parse'
import { unified } from 'unified'
import { expect, test } from 'vitest'
import { remarkChatSyntax } from './syntax'

/** The text of a parse, with each formula as ⟨inline⟩ or ⟪display⟫ and any HTML as a name. */
function read(markdown: string): string {
  const show = (node: Nodes): string => {
    const math = node.data?.hProperties?.dataMath
    if (math) return math === 'display' ? `⟪${node.value}⟫` : `⟨${node.value}⟩`
    if (node.type === 'html') return 'HTML'
    return 'children' in node ? node.children.map(show).join('') : node.value
  }
  return show(unified().use(remarkParse).use(remarkChatSyntax).parse(markdown))
}

test.each([
  ['$x$', '⟨x⟩'],
  ['the $n$th term', 'the ⟨n⟩th term'],
  ['$a_1 * b_2 * c$', '⟨a_1 * b_2 * c⟩'],
  ['$2 + 2$ and $ x^2 $', '⟨2 + 2⟩ and ⟨x^2⟩'],
  ['\\(a_b\\), \\( c \\)', '⟨a_b⟩, ⟨c⟩'],
  ['$$\\frac{1}{2}$$ or \\[ x \\]', '⟪\\frac{1}{2}⟫ or ⟪x⟫'],
  ['$p = \\$5$', '⟨p = \\$5⟩'],
  ['\\[a \\\\] b\\]', '⟪a \\\\] b⟫'],
  ['$5 buys $x$', '$5 buys ⟨x⟩'],
])('%s holds maths', (markdown, shown) => {
  expect(read(markdown)).toBe(shown)
})

test.each([
  '$5 and $10',
  '$5-$10',
  'from $5, $10 or $20.',
  '5 $ или 10 $',
  '5$ and 10$',
  '$HOME/$USER',
  '$$$',
  '<b onclick="x()">bold</b>',
  '<script>\nalert(1)\n</script>',
])('%s stays text', (markdown) => {
  expect(read(markdown)).toBe(markdown)
})

test('escapes and code spans keep their meaning', () => {
  expect(read('\\$x\\$ \\[1\\] `$y$` $5 `a$`')).toBe('$x$ [1] $y$ $5 a$')
})
