import { defineStrings } from './language'

const RUSSIAN = new Map([
  ['Agents', 'Агенты'],
  ['Chats', 'Чаты'],
  ['Commands', 'Команды'],
  ['Memory', 'Память'],
  ['Memory/Brief.md', 'Память/О проекте.md'],
  ['Memory/Personal.md', 'Память/Личная.md'],
  ['Memory/Project.md', 'Память/Проект.md'],
  ['Skills', 'Навыки'],
])

/** A path as it is shown. Plait's own folders keep their stored names, which members of both languages share. */
export const useShownPath = defineStrings(
  (path: string) => path,
  (path: string) => RUSSIAN.get(path) ?? path.replace(/^[^/]+/, (top) => RUSSIAN.get(top) ?? top),
)
