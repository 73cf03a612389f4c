import type { Live } from '@plait/sync'
import { prefersDark } from './media'
import { preference } from './preference'

export type Theme = 'system' | 'light' | 'dark'

export const theme = preference<Theme>('theme', 'system')

export const dark: Live<boolean> = {
  get: () => (theme.get() === 'system' ? prefersDark.get() : theme.get() === 'dark'),
  subscribe(listener) {
    const stops = [theme.subscribe(listener), prefersDark.subscribe(listener)]
    return () => {
      for (const stop of stops) stop()
    }
  },
}

export function followTheme() {
  const apply = () => {
    document.documentElement.className = dark.get() ? 'dark' : 'light'
    const colour = getComputedStyle(document.body).backgroundColor
    document.querySelector('meta[name=theme-color]')?.setAttribute('content', colour)
  }
  apply()
  dark.subscribe(apply)
}
