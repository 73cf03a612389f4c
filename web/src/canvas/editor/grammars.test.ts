import { markdownLanguage } from '@codemirror/lang-markdown'
import { type MarkdownParser, parseCode } from '@lezer/markdown'
import { expect, test } from 'vitest'
import { htmlParser, loadGrammars } from './grammars'

const parser = (markdownLanguage.parser as MarkdownParser).configure(parseCode({ htmlParser }))

test('raw HTML is plain at first, and parsed once its grammar has come', async () => {
  const inTag = () => parser.parse('Press <kbd>Esc</kbd>').resolveInner(8).name
  expect(inTag()).not.toBe('TagName')
  await loadGrammars()
  await expect.poll(inTag).toBe('TagName')
})
