import { expect, test } from 'vitest'
import type { Chat } from '../sync/indexes'
import { inSections } from './sections'

const at = (day: string) => new Date(`${day}T00:00`).getTime() / 1000

test('chats older than a week are under their months', () => {
  const days = [
    '2026-03-20',
    '2026-03-19',
    '2026-03-13',
    '2026-03-12',
    '2026-03-01',
    '2026-02-28',
    '2025-02-02',
  ]
  const chats = days.map((id) => ({ id, updated: at(id), pinned: id === '2026-02-28' }) as Chat)
  const items = inSections(chats, new Date('2026-03-20T15:00'))
  expect(items.map((item) => (typeof item === 'object' ? item.id : item))).toEqual([
    ...['pinned', '2026-02-28', 'today', '2026-03-20', 'yesterday', '2026-03-19', 'week', '2026-03-13'],
    ...[at('2026-03-01'), '2026-03-12', '2026-03-01', at('2025-02-01'), '2025-02-02'],
  ])
})
