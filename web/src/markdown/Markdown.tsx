import type { Element } from 'hast'
import { type Components, type ExtraProps, toJsxRuntime } from 'hast-util-to-jsx-runtime'
import { type ComponentProps, memo, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { Fragment, jsx, jsxs } from 'react/jsx-runtime'
import { blocksOf, growingBlocks } from './blocks'
import { CodeBlock } from './CodeBlock'
import { Diagram } from './Diagram'
import { fenceDisplayMath } from './displayMath'
import { Formula } from './Formula'
import { Image } from './Image'
import { FilesContext, InlineCode, Link } from './references'
import { useStrings } from './strings'
import type { FileRef } from './targets'
import './markdown.css'

const textOf = (node?: Element) => (node?.children[0]?.type === 'text' ? node.children[0].value : '')

function Fence({ node }: ExtraProps) {
  const code = node?.children[0] as Element | undefined
  const language = String(code?.properties.className ?? '').replace('language-', '')
  const source = textOf(code).replace(/\n$/, '')
  const open = !!code?.properties.dataOpen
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

/** Link and Image decide what an address may do. */
const components: Partial<Components> = { a: Link, code: Code, img: Image, pre: Fence, table: Table }

const Block = memo(({ node }: { node: Element }) =>
  toJsxRuntime(node, { Fragment, jsx, jsxs, components, passNode: true }),
)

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
  const [grown] = useState(growingBlocks)
  const blocks = useMemo(
    () => (streaming ? grown : blocksOf)(fenceDisplayMath(text, streaming)),
    [text, streaming, grown],
  )
  return (
    <FilesContext value={context}>
      <div className="markdown">
        {blocks.map((node, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: blocks have no identity but their order
          <Block key={index} node={node} />
        ))}
      </div>
    </FilesContext>
  )
}
