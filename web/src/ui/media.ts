import type { Live } from '@plait/sync'

function media(query: string): Live<boolean> {
  const list = matchMedia(query)
  return {
    get: () => list.matches,
    subscribe(listener) {
      list.addEventListener('change', listener)
      return () => list.removeEventListener('change', listener)
    },
  }
}

/** Below Tailwind's `md` breakpoint. */
export const narrow = media('(width < 48rem)')
/** The sidebar is a drawer, also on a phone that is on its side. */
export const handheld = media('(width < 48rem), (hover: none) and (width < 64rem)')
/** Too narrow for the sidebar, a chat and a file side by side. */
export const cramped = media('(width < 64rem)')
export const touch = media('(hover: none) and (pointer: coarse)')
export const prefersDark = media('(prefers-color-scheme: dark)')

export const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl+'
