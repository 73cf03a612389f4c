import { globSync, readFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { loadRefusals, reasonOf } from './refusals'
import table from './refusals.ru.json'

vi.mock('./language', () => ({ language: { get: () => 'ru', subscribe() {} } }))

test.each([
  ['Plan (v2).md is in the trash. Restore it first.', 'Plan (v2).md в корзине. Сначала восстановите.'],
  ['A secret has 8 to 10,000 characters.', 'Длина секрета — от 8 до 10,000 символов.'],
  ['$& is in the trash. Restore it first.', '$& в корзине. Сначала восстановите.'],
  ['This cannot be imported. It is empty.', 'Импорт невозможен. It is empty.'],
  ['a.b is limiting requests. Try again. It said: No.', 'a.b ограничивает запросы. Повторите. Ответ: No.'],
  ['Something rare.', 'Сейчас это невозможно: Something rare.'],
  ['Сервер недоступен.', 'Сервер недоступен.'],
])('%s keeps its cause in Russian', async (message, expected) => {
  await loadRefusals()
  expect(reasonOf({ code: 'conflict', message })).toBe(expected)
})

test('every translated sentence is one that the server says', () => {
  const packages = '../{server/plait,sync/plait_sync,mobile_bridge/plait_bridge}/**/*.py'
  const source = globSync(packages)
    .map((path) => readFileSync(path, 'utf8'))
    .join('')
    .replace(/"\s+f?"/g, '')
  const phrases = Object.keys(table).flatMap((sentence) => sentence.split(/ ?\{}(?:'s)? ?|\.(?: |$)/))
  expect(phrases.filter((phrase) => !source.includes(phrase))).toEqual([])
})
