import { type ReactNode, useMemo } from 'react'
import { CopyButton } from '../ui/CopyButton'
import { useOnDemand } from './onDemand'
import { useStrings } from './strings'

const loadLanguages = () => import('./languages')

/** Text past this stays plain, which bounds the work done for each streamed line. */
const HIGHLIGHTED_CHARACTERS = 30_000

export function Frame(props: { title: string; actions: ReactNode; children: ReactNode }) {
  return (
    <figure className="markdown-frame">
      <figcaption>
        <span className="min-w-0 flex-1 truncate">{props.title}</span>
        {props.actions}
      </figcaption>
      {props.children}
    </figure>
  )
}

export function Source({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: long lines are scrolled by keyboard
    <pre tabIndex={0}>
      <code>{children}</code>
    </pre>
  )
}

export function CodeBlock({
  code,
  language,
  growing,
}: {
  code: string
  language: string
  growing?: boolean
}) {
  const t = useStrings()
  const languages = useOnDemand(loadLanguages, !!language)
  const whole = !growing && code.length <= HIGHLIGHTED_CHARACTERS
  const settled = whole ? code : code.slice(0, code.lastIndexOf('\n', HIGHLIGHTED_CHARACTERS) + 1)
  const coloured = useMemo(
    () =>
      languages?.highlight(settled, language).map(({ text, className }, index) =>
        className ? (
          // biome-ignore lint/suspicious/noArrayIndexKey: runs have no identity but their order
          <span key={index} className={className}>
            {text}
          </span>
        ) : (
          text
        ),
      ),
    [languages, settled, language],
  )
  return (
    <Frame title={language || t.plainText} actions={<CopyButton text={code} label={t.copyCode} />}>
      <Source>
        {coloured ?? settled}
        {code.slice(settled.length)}
      </Source>
    </Frame>
  )
}
