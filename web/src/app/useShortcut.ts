import { useEffect, useEffectEvent } from 'react'

/** Ctrl or Cmd with a letter. On a Cyrillic layout the key's position counts instead. */
export function useShortcut(letter: string, run: () => void) {
  const press = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || event.defaultPrevented) return
    const key = /^[ -~]$/.test(event.key) ? event.key : event.code.replace('Key', '')
    if (key.toLowerCase() !== letter) return
    event.preventDefault()
    run()
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent) => press(event)
    addEventListener('keydown', listener)
    return () => removeEventListener('keydown', listener)
  }, [])
}
