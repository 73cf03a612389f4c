/** Below this height a pane's header and the tabs give way to what is being typed. */
const SQUEEZED = 260
const CARET_MARGIN = 16

function revealCaret() {
  const field = document.activeElement
  if (field?.matches('input, textarea')) return field.scrollIntoView({ block: 'nearest' })
  const selection = getSelection()
  const scroller = field?.closest('.cm-scroller')
  if (!scroller || !selection?.rangeCount) return
  // On an empty line the caret has no box of its own.
  const range = selection.getRangeAt(0)
  const caret = range.getClientRects()[0] ?? (range.startContainer as Element).getBoundingClientRect?.()
  if (caret)
    scroller.scrollTop += Math.max(0, caret.bottom + CARET_MARGIN - scroller.getBoundingClientRect().bottom)
}

/**
 * Keeps the app in the part of the screen that the keyboard leaves. Android shrinks the page for it. iOS lays the
 * keyboard over the page and pans, which only the visual viewport tells.
 */
export function followKeyboard() {
  const view = visualViewport
  if (!view) return
  const root = document.documentElement
  let last = view.height
  const follow = () => {
    // A pinch shrinks the visual viewport too.
    if (view.scale > 1.01) return
    const covered = root.clientHeight - view.height > 1
    const typing = !!document.activeElement?.matches('input, textarea, [contenteditable=true]')
    root.toggleAttribute('data-keyboard', covered)
    root.toggleAttribute('data-squeezed', typing && view.height < SQUEEZED)
    root.style.setProperty('--view-top', covered ? `${view.offsetTop}px` : null)
    root.style.setProperty('--vh', covered ? `${view.height / 100}px` : null)
    if (view.height < last) revealCaret()
    last = view.height
  }
  view.addEventListener('resize', follow)
  view.addEventListener('scroll', follow)
}
