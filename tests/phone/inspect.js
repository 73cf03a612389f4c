/** Lists what is wrong with the screen for a phone: cut off, too small for a finger, or shown only under a mouse. */
export default function inspect() {
  const CONTROLS =
    'button, a[href], summary, input, select, textarea, [contenteditable=true], [role^=menuitem], [role=option]'
  const FIELDS =
    'input:not([type=radio], [type=checkbox], [type=file]), select, textarea, [contenteditable=true]'
  const touch = matchMedia('(hover: none)').matches
  const flaws = new Set()
  const note = (flaw, part) => {
    const name = part.ariaLabel || part.textContent.slice(0, 40) || part.outerHTML.slice(0, 80)
    flaws.add(`${flaw}: ${part.localName} ${name}`)
  }
  const scrollsSideways = (part) =>
    !!part &&
    (/auto|scroll/.test(getComputedStyle(part).overflowX) && part.scrollWidth > part.clientWidth
      ? part
      : scrollsSideways(part.parentElement))

  const layer = [...document.querySelectorAll('[role=dialog], [role=menu]')].at(-1) ?? document.body
  for (const part of layer.querySelectorAll(`${CONTROLS}, h1, h2, h3, p`)) {
    if (!part.checkVisibility({ visibilityProperty: true }) || part.closest('.sr-only')) continue
    const { left, right } = part.getBoundingClientRect()
    // Only a strip or a grid may scroll sideways, never a whole pane.
    const scroller = scrollsSideways(part.parentElement)
    const inStrip =
      scroller && (scroller.clientHeight < 120 || scroller.closest('[role=grid]') || part.closest('table'))
    if ((left < -1 || right > innerWidth + 1) && !inStrip) note('cut off', part)
    if (!touch || !part.matches(CONTROLS)) continue

    const style = getComputedStyle(part)
    if (part.matches(FIELDS) && Number.parseFloat(style.fontSize) < 16) note('zooms on focus', part)
    const covers = part.matches('input, select')
    if (!covers && !part.disabled && !part.ariaDisabled && !part.checkVisibility({ opacityProperty: true }))
      note('needs a mouse', part)
    // A link within a sentence is as large as its words.
    if (style.display === 'inline' || part.closest('[role=grid], p')) continue
    const { width, height } = (part.closest('label') ?? part).getBoundingClientRect()
    const reach = getComputedStyle(part, '::after')
    const size = (own, around) => Math.round(Math.max(own, Number.parseFloat(around) || 0))
    const sides = [size(width, reach.width), size(height, reach.height)]
    if (Math.min(...sides) < 44) note(`only ${sides.join(' by ')} px`, part)
  }
  if (document.documentElement.scrollWidth > innerWidth) note('scrolls sideways', document.body)
  return [...flaws]
}
