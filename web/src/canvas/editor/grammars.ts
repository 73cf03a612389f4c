import { type Language, ParseContext } from '@codemirror/language'
import { Parser } from '@lezer/common'

// The grammars of programming languages weigh more than the editor, so they are fetched when there is code to colour.

export type Grammars = { languageNamed(name: string): Language | null }

export const loadGrammars = (): Promise<Grammars> => import('../../markdown/languages')

let loaded: Grammars | undefined

/** The parser for what follows a code fence. Until the grammars have come, it skips the code. */
export function codeParser(info: string): Parser | null {
  const [name] = info.split(/\s/)
  if (!name) return null
  if (loaded) return loaded.languageNamed(name)?.parser ?? null
  const arrival = new Promise((resolve) => {
    // After a failure the code stays plain, and the next edit to it tries again.
    loadGrammars().then(
      (grammars) => {
        loaded = grammars
        resolve(null)
      },
      () => {},
    )
  })
  return ParseContext.getSkippingParser(arrival)
}

/** The parser for raw HTML, which asks for the grammars only when it meets some. */
export const htmlParser = new (class extends Parser {
  createParse(...what: Parameters<Parser['createParse']>) {
    return (codeParser('html') ?? ParseContext.getSkippingParser()).createParse(...what)
  }
})()
