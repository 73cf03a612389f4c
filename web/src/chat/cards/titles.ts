import {
  FilePen,
  FilePlus,
  FileText,
  FolderOpen,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  ScrollText,
  Trash2,
  Wrench,
} from 'lucide-react'
import { useStrings } from './strings'

const ICONS = new Map<string, LucideIcon>([
  ['list_files', FolderOpen],
  ['read_file', FileText],
  ['create_file', FilePlus],
  ['edit_file', FilePen],
  ['delete_file', Trash2],
  ['read_result', ScrollText],
  ['update_plan', ListChecks],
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

/** The file that a call is about, if it names one. */
export function subjectOf(json: string): string {
  const path = parseArguments(json)?.path
  return typeof path === 'string' ? path : ''
}
