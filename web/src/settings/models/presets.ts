import type { ShownProvider } from '../../api.generated'

export const PRESETS = {
  openai: { name: 'OpenAI', kind: 'openai', url: 'https://api.openai.com/v1' },
  anthropic: { name: 'Anthropic', kind: 'anthropic', url: 'https://api.anthropic.com' },
  ollama: { name: 'Ollama', kind: 'openai', url: 'http://localhost:11434/v1' },
  other: { name: '', kind: 'openai', url: '' },
} as const

export type Preset = keyof typeof PRESETS

export function presetOf({ kind, url }: ShownProvider): Preset {
  if (kind === 'anthropic') return 'anthropic'
  return url === PRESETS.openai.url ? 'openai' : url === PRESETS.ollama.url ? 'ollama' : 'other'
}

export const hostOf = (url: string) => url.replace(/^\w+:\/\//, '').split('/', 1)[0] ?? ''
