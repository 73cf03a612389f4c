export interface Provider {
  id: string
  name: string
  kind: 'openai' | 'anthropic'
  url: string
  has_key: boolean
  managed: boolean
}

export interface Listed {
  id: string
  context_window: number | null
}

export interface Chosen {
  name: string
  context_window: number | null
  input_price: number | null
  output_price: number | null
}

export const PRESETS = {
  openai: { name: 'OpenAI', kind: 'openai', url: 'https://api.openai.com/v1' },
  anthropic: { name: 'Anthropic', kind: 'anthropic', url: 'https://api.anthropic.com' },
  ollama: { name: 'Ollama', kind: 'openai', url: 'http://localhost:11434/v1' },
  other: { name: '', kind: 'openai', url: '' },
} as const

export type Preset = keyof typeof PRESETS

export function presetOf({ kind, url }: Provider): Preset {
  if (kind === 'anthropic') return 'anthropic'
  return url === PRESETS.openai.url ? 'openai' : url === PRESETS.ollama.url ? 'ollama' : 'other'
}

export const hostOf = (url: string) => url.replace(/^\w+:\/\//, '').split('/', 1)[0] ?? ''
