import {
  FileClock,
  FilePen,
  FilePlus,
  FileSymlink,
  FileText,
  FolderOpen,
  Globe,
  KeyRound,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  ScrollText,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from 'lucide-react'
import { useStrings } from './strings'

const ICONS = new Map<string, LucideIcon>([
  ['list_files', FolderOpen],
  ['read_file', FileText],
  ['create_file', FilePlus],
  ['edit_file', FilePen],
  ['write_file', FilePen],
  ['move_file', FileSymlink],
  ['delete_file', Trash2],
  ['restore_file', FileClock],
  ['search_files', Search],
  ['run_python', SquareTerminal],
  ['publish_files', Globe],
  ['read_result', ScrollText],
  ['update_plan', ListChecks],
  ['ask_secret', KeyRound],
  ['ask_user', MessageCircleQuestion],
])

export const toolIcon = (name: string) => ICONS.get(name) ?? Wrench

export function useToolTitle() {
  const { tools } = useStrings()
  return (name: string): string =>
    Object.hasOwn(tools, name)
      ? tools[name as keyof typeof tools]
      : name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ')
}

/** A call's arguments by name, or null where the model wrote something other than a JSON object. */
export function parseArguments(json: string): Record<string, unknown> | null {
  try {
    const value = JSON.parse(json)
    return value?.constructor === Object ? value : null
  } catch {
    return null
  }
}

/** What a call is about, if it names that: a search, a file and where it goes, or a board. */
export function subjectOf(json: string): string {
  const { query, path, to, name } = parseArguments(json) ?? {}
  if (typeof query === 'string') return `“${query}”`
  return [path ?? name, to].filter((value) => typeof value === 'string').join(' → ')
}
