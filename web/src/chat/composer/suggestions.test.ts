import { expect, test } from 'vitest'
import { suggest } from './suggestions'

const offered = (text: string) =>
  suggest(text, text.length, [], [{ path: 'notes/edits.md' }], ['editor', 'Editor in Chief']).map(
    ({ label }) => label,
  )

test.each([
  ['@', ['editor', 'Editor in Chief', 'notes/edits.md']],
  ['Ask @CHIEF', ['Editor in Chief']],
  ['Ask @editor in c', ['Editor in Chief']],
  ['@editor and @edits', ['notes/edits.md']],
  ['@editor ', []],
  ['@editor in person', []],
  ['desk@editor', []],
])('%j offers %j', (text, labels) => expect(offered(text)).toEqual(labels))
