import { MOD } from '../ui/media'

const NAMES: Record<string, string> =
  MOD === '⌘'
    ? { Mod: MOD, Alt: '⌥', Shift: '⇧', Enter: '↵' }
    : { Mod: MOD, Alt: 'Alt+', Shift: 'Shift+', Enter: 'Enter' }

/** A CodeMirror key such as `Mod-Shift-x`, as this platform writes it. */
export const shortcut = (key: string) =>
  key
    .split('-')
    .map((part) => NAMES[part] ?? part.toUpperCase())
    .join('')
