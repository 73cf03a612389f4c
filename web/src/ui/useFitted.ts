import { type RefObject, useLayoutEffect } from 'react'

function fit(area: HTMLTextAreaElement) {
  if (!area.offsetParent) return
  const { scrollTop, style } = area
  // The margin holds the field's room while it is measured, or whatever scrolls around it would jump.
  style.marginBottom = `${area.offsetHeight}px`
  style.height = '0'
  style.height = `${area.scrollHeight + area.offsetHeight - area.clientHeight}px`
  style.marginBottom = ''
  area.scrollTop = scrollTop
}

/** Makes a text area as tall as its text. Safari has `field-sizing` only from version 26.2. */
export function useFitted(field: RefObject<HTMLTextAreaElement | null>, value: unknown) {
  useLayoutEffect(() => {
    const area = field.current
    if (!area) return
    const refit = () => fit(area)
    refit()
    if (value !== undefined) return
    area.addEventListener('input', refit)
    return () => area.removeEventListener('input', refit)
  }, [field, value])
}
