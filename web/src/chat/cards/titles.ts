import {
  Brain,
  CalendarClock,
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
  Plug,
  ScrollText,
  Search,
  Sparkles,
  SquareTerminal,
  Table2,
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
  ['search_project', Search],
  ['run_python', SquareTerminal],
  ...'create_table edit_rows edit_columns change_rows import_table query_table chart_table find_duplicates'
    .split(' ')
    .map((name) => [name, Table2] as const),
  ['publish_files', Globe],
  ['search_web', Search],
  ['read_page', Globe],
  ['read_result', ScrollText],
  ['update_plan', ListChecks],
  ['remember', Brain],
  ['use_skill', Sparkles],
  ['list_schedules', CalendarClock],
  ['ask_secret', KeyRound],
  ['ask_user', MessageCircleQuestion],
])

export const toolIcon = (name: string) => ICONS.get(name) ?? (name.includes('__') ? Plug : Wrench)

const spaced = (name: string) => name.replaceAll('_', ' ')

export function useToolTitle() {
  const { tools, services } = useStrings()
  return (name: string): string => {
    if (Object.hasOwn(tools, name)) return tools[name as keyof typeof tools]
    // The service's name is an admin's, and comes first so that no server can pass its tool off as Plait's.
    const [kind, service, tool] = name.split('__')
    if (service && (kind === 'get' || kind === 'send')) return services[kind](spaced(service))
    if (service && tool)
      return `${spaced(service)}: ${spaced(tool.replace(/-|(?<=[a-z])(?=[A-Z])/g, ' ')).toLowerCase()}`
    return name.charAt(0).toUpperCase() + spaced(name.slice(1))
  }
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
  const { query, url, path, to, name } = parseArguments(json) ?? {}
  if (typeof query === 'string') return `“${query}”`
  if (typeof url === 'string') return url.replace(/^https?:\/\//, '')
  return [path ?? name, to].filter((value) => typeof value === 'string').join(' → ')
}
