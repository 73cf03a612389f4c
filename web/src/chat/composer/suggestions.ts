import { AtSign, Bot, FileText, type LucideIcon } from 'lucide-react'

/** Something that `/` can do. `run` gets the rest of the line. Without it, the command is sent with its text. */
export interface SlashCommand {
  name: string
  icon: LucideIcon
  note: string
  run?(argument: string): void
}

export interface Suggestion {
  icon: LucideIcon
  label: string
  note?: string
  /** What takes the place of the draft from `start` to `end`. */
  insert: string
  start: number
  end: number
  run?(): void
}

const MENTIONS = 8

export function suggest(
  text: string,
  caret: number,
  commands: SlashCommand[],
  files: { path: string }[],
  people: string[],
  agents: string[] = [],
): Suggestion[] {
  const [, typed, argument] = /^\/([^\s/]*)(?: (.*))?$/.exec(text) ?? []
  const takesText = argument !== undefined && commands.some(({ name, run }) => name === typed && !run)
  if (typed !== undefined && !takesText) {
    // With words after it, only a whole name counts, so that "/s is for sarcasm" is sent as it is.
    return commands
      .filter(({ name }) => (argument === undefined ? name.startsWith(typed.toLowerCase()) : name === typed))
      .map(({ name, icon, note, run }) => ({
        icon,
        note,
        label: argument ? text : `/${name}`,
        insert: run ? '' : `/${name} `,
        start: 0,
        end: text.length,
        run: () => run?.(argument?.trim() ?? ''),
      }))
  }
  // A name may have spaces. After one, only the start of a name counts, so that a sentence offers nothing.
  const word = /(?:^|\s)@((?:[^@\n]*[^@\s])?|\S*)$/.exec(text.slice(Math.max(0, caret - 100), caret))?.[1]
  if (word === undefined) return []
  const wanted = word.toLowerCase()
  const range = { start: caret - word.length - 1, end: caret }
  const how = /\s/.test(word) ? 'startsWith' : 'includes'
  const fits = (label: string) => label.toLowerCase()[how](wanted)
  const mention = (icon: LucideIcon) => (name: string) => ({
    ...range,
    icon,
    label: name,
    insert: `@${name} `,
  })
  const found = [...agents.filter(fits).map(mention(Bot)), ...people.filter(fits).map(mention(AtSign))]
  for (const { path } of files) {
    if (found.length >= MENTIONS) break
    if (fits(path)) found.push({ ...range, icon: FileText, label: path, insert: `\`${path}\` ` })
  }
  return found.slice(0, MENTIONS)
}
