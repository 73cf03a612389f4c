import type { Element } from 'hast'
import { type ComponentProps, useLayoutEffect, useMemo, useRef } from 'react'
import remarkGfm from 'remark-gfm'
import {
  type Components,
  defaultComponents,
  type ExtraProps,
  Streamdown,
  type StreamdownProps,
  useIsCodeFenceIncomplete,
} from 'streamdown/core'
import { CodeBlock } from './CodeBlock'
import { Diagram } from './Diagram'
import { fenceDisplayMath } from './displayMath'
import { Formula } from './Formula'
import { Image } from './Image'
import { FilesContext, InlineCode, Link } from './references'
import { useStrings } from './strings'
import { remarkChatSyntax } from './syntax'
import type { FileRef } from './targets'
import './markdown.css'

const textOf = (node?: Element) => (node?.children[0]?.type === 'text' ? node.children[0].value : '')

function Fence({ node }: ExtraProps) {
  const code = node?.children[0] as Element | undefined
  const language = String(code?.properties.className ?? '').replace('language-', '')
  const source = textOf(code).replace(/\n$/, '')
  const open = useIsCodeFenceIncomplete()
  if (language === 'math') return <Formula tex={source} display growing={open} />
  if (language === 'mermaid' && !open) return <Diagram source={source} />
  return <CodeBlock code={source} language={language} growing={open} />
}

function Code({ node }: ExtraProps) {
  const math = node?.properties.dataMath
  return math ? (
    <Formula tex={textOf(node)} display={math === 'display'} />
  ) : (
    <InlineCode text={textOf(node)} />
  )
}

function Table({ children }: ComponentProps<'table'>) {
  const t = useStrings()
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table is scrolled by keyboard
    <section className="markdown-table" aria-label={t.table} tabIndex={0}>
      <table>{children}</table>
    </section>
  )
}

/** Everything here keeps its identity, which is what lets Streamdown skip finished blocks. */
const OPTIONS = {
  components: {
    // Plain elements replace Streamdown's styled ones; markdown.css dresses them.
    ...Object.fromEntries(Object.keys(defaultComponents).map((tag) => [tag, tag])),
    a: Link,
    code: Code,
    img: Image,
    pre: Fence,
    table: Table,
  } as Components,
  remarkPlugins: [[remarkGfm, { singleTilde: false }], remarkChatSyntax],
  // No HTML is parsed, so there is none to sanitise. Link and Image decide what an address may do.
  rehypePlugins: [],
  remend: { htmlTags: false, katex: false },
} satisfies StreamdownProps

interface Props {
  text: string
  streaming?: boolean
  files?: readonly FileRef[]
  /** The path of the file that the text is from, which its relative links start at. */
  from?: string
  onOpenFile?(id: string): void
}

const NO_FILES: FileRef[] = []

export function Markdown({ text, streaming = false, files = NO_FILES, from = '', onOpenFile }: Props) {
  const open = useRef(onOpenFile)
  useLayoutEffect(() => {
    open.current = onOpenFile
  })
  const context = useMemo(() => ({ files, from, open: (id: string) => open.current?.(id) }), [files, from])
  const source = useMemo(() => fenceDisplayMath(text, streaming), [text, streaming])
  return (
    <FilesContext value={context}>
      <Streamdown
        {...OPTIONS}
        className="markdown"
        isAnimating={streaming}
        parseIncompleteMarkdown={streaming}
      >
        {source}
      </Streamdown>
    </FilesContext>
  )
}
