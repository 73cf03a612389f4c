import { cssLanguage } from '@codemirror/lang-css'
import { htmlLanguage } from '@codemirror/lang-html'
import { jsxLanguage, tsxLanguage, typescriptLanguage } from '@codemirror/lang-javascript'
import { markdownLanguage } from '@codemirror/lang-markdown'
import { Language, StreamLanguage, type StreamParser } from '@codemirror/language'
import { c, cpp, csharp, dart, java, kotlin, objectiveC, scala } from '@codemirror/legacy-modes/mode/clike'
import { diff } from '@codemirror/legacy-modes/mode/diff'
import { dockerFile } from '@codemirror/legacy-modes/mode/dockerfile'
import { go } from '@codemirror/legacy-modes/mode/go'
import { haskell } from '@codemirror/legacy-modes/mode/haskell'
import { json } from '@codemirror/legacy-modes/mode/javascript'
import { lua } from '@codemirror/legacy-modes/mode/lua'
import { powerShell } from '@codemirror/legacy-modes/mode/powershell'
import { properties } from '@codemirror/legacy-modes/mode/properties'
import { python } from '@codemirror/legacy-modes/mode/python'
import { r } from '@codemirror/legacy-modes/mode/r'
import { ruby } from '@codemirror/legacy-modes/mode/ruby'
import { rust } from '@codemirror/legacy-modes/mode/rust'
import { shell } from '@codemirror/legacy-modes/mode/shell'
import { standardSQL } from '@codemirror/legacy-modes/mode/sql'
import { stex } from '@codemirror/legacy-modes/mode/stex'
import { swift } from '@codemirror/legacy-modes/mode/swift'
import { toml } from '@codemirror/legacy-modes/mode/toml'
import { xml } from '@codemirror/legacy-modes/mode/xml'
import { yaml } from '@codemirror/legacy-modes/mode/yaml'
import { highlightCode } from '@lezer/highlight'
import { highlighter } from './highlighter'

/** Keyed by the names used after a code fence and as file extensions. */
const GRAMMARS: Record<string, Language | StreamParser<unknown>> = {
  'javascript js jsx mjs cjs': jsxLanguage,
  'typescript ts mts': typescriptLanguage,
  tsx: tsxLanguage,
  'css scss less': cssLanguage,
  'html htm vue svelte': htmlLanguage,
  'markdown md': markdownLanguage,
  'c h': c,
  'cpp c++ cc hpp': cpp,
  'csharp c# cs': csharp,
  dart,
  java,
  'kotlin kt kts': kotlin,
  'objective-c objc': objectiveC,
  scala,
  'diff patch': diff,
  'dockerfile docker': dockerFile,
  'go golang': go,
  'haskell hs': haskell,
  'json jsonc jsonl': json,
  lua,
  'powershell ps1': powerShell,
  'ini env conf properties': properties,
  'python py': python,
  r,
  'ruby rb': ruby,
  'rust rs': rust,
  'shell sh bash zsh console': shell,
  'sql postgresql mysql sqlite': standardSQL,
  'latex tex': stex,
  swift,
  toml,
  'xml svg': xml,
  'yaml yml': yaml,
}

const languages = new Map(
  Object.entries(GRAMMARS).flatMap(([names, grammar]) => {
    const language = grammar instanceof Language ? grammar : StreamLanguage.define(grammar)
    return names.split(' ').map((name) => [name, language] as const)
  }),
)

export const languageNamed = (name: string): Language | null => languages.get(name.toLowerCase()) ?? null

export interface Run {
  text: string
  className: string
}

export function highlight(code: string, name: string): Run[] {
  const language = languageNamed(name)
  if (!language) return [{ text: code, className: '' }]
  const runs: Run[] = []
  const add = (text: string, className = '') => runs.push({ text, className })
  highlightCode(code, language.parser.parse(code), highlighter, add, () => add('\n'))
  return runs
}
