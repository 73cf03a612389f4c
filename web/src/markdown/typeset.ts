import katex from 'katex'
import 'katex/dist/katex.min.css'

/** HTML for a formula, or null if it is not valid TeX. Untrusted mode leaves out links, images and raw styles. */
export function typeset(tex: string, displayMode: boolean): string | null {
  try {
    return katex.renderToString(tex, { displayMode, trust: false, strict: false, maxSize: 20 })
  } catch {
    return null
  }
}
