import { expect, test } from 'vitest'
import { ruleOf, timesOf } from './rule'

const read = (cron: string) => ruleOf({ cron, at: null, zone: 'UTC' }, 0)

test.each([
  ['0 * * * *', 'hourly', '0 * * * *'],
  ['5 7 * * *', 'daily', '5 7 * * *'],
  ['5 7 * * 0-6', 'daily', '5 7 * * *'],
  ['30 9 * * MON-FRI', 'weekdays', '30 9 * * 1-5'],
  ['0 18 * * 7,WED', 'weekly', '0 18 * * 0,3'],
  ['0 0 L * *', 'monthly', '0 0 L * *'],
  ['0 9 31 * *', 'custom', '0 9 31 * *'],
  ['0 9 1 * 1', 'custom', '0 9 1 * 1'],
  ['0 9 * * 1#2', 'custom', '0 9 * * 1#2'],
  ['*/15 9-17 * * *', 'custom', '*/15 9-17 * * *'],
])('%s is shown as %s, and saved with the same meaning', (cron, repeat, saved) => {
  expect([read(cron).repeat, timesOf(read(cron))?.cron]).toEqual([repeat, saved])
})

test('one moment is shown by the clock of its own zone', () => {
  const rule = ruleOf({ at: Date.UTC(2030, 0, 31, 15, 5) / 1000, cron: null, zone: 'Asia/Tokyo' }, 0)
  expect(timesOf(rule)).toEqual({ at: '2030-02-01T00:05', zone: 'Asia/Tokyo' })
})
