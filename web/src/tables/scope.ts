import type { Replica } from '@plait/sync'
import { AlignLeft, Calendar, CalendarClock, CircleChevronDown, Hash, SquareCheck, User } from 'lucide-react'
import { createContext, use } from 'react'
import type { Language } from '../i18n/language'
import type { Column, Model } from './model'

export interface Scope {
  model: Model
  replica: Replica
  columns: Column[]
  /** The names of the project's members. */
  people: string[]
  language: Language
  editable: boolean
  /** Keeps rows that this person is working on in sight, whatever the filters say. */
  keep(rows: string[]): void
  /** Adds a row, unless the table is full. */
  addRow(cells?: Record<string, string>, before?: string): string | undefined
  openRow(row: string): void
  /** Without a column, adds one. */
  openColumn(column?: Column): void
}

export const TableScope = createContext<Scope | null>(null)

export function useTable(): Scope {
  const scope = use(TableScope)
  if (!scope) throw new Error('This belongs inside a table.')
  return scope
}

export const TYPE_ICONS = {
  text: AlignLeft,
  number: Hash,
  date: Calendar,
  datetime: CalendarClock,
  checkbox: SquareCheck,
  choice: CircleChevronDown,
  person: User,
}
