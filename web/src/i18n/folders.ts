import { defineStrings } from './language'

const RUSSIAN = new Map([
  ['Agents', 'Агенты'],
  ['Chats', 'Чаты'],
  ['Commands', 'Команды'],
  ['Memory', 'Память'],
  ['Memory/Brief.md', 'Память/Описание проекта.md'],
  ['Memory/Personal.md', 'Память/Личная память.md'],
  ['Memory/Project.md', 'Память/Память проекта.md'],
  ['Skills', 'Навыки'],
])

/** A path as it is shown. Plait's own folders keep their stored names, which members of both languages share. */
export const useShownPath = defineStrings(
  (path: string) => path,
  (path: string) => RUSSIAN.get(path) ?? path.replace(/^[^/]+/, (top) => RUSSIAN.get(top) ?? top),
)
