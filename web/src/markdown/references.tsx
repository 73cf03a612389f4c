import { FileText, TextQuote } from 'lucide-react'
import { type ComponentProps, createContext, type ReactNode, useContext } from 'react'
import { citedMessage, seekCited } from '../search/citations'
import { useStrings } from './strings'
import { type FileRef, fileAt, linkedFile, safeUrl } from './targets'

export const FilesContext = createContext({ files: [] as readonly FileRef[], from: '', open(_id: string) {} })

function FileChip({ file, href = '', children }: { file?: FileRef; href?: string; children: ReactNode }) {
  const t = useStrings()
  const { open } = useContext(FilesContext)
  return (
    <button
      type="button"
      className="markdown-chip"
      disabled={!file}
      title={file ? t.openFile(file.path) : t.missingFile}
      onClick={() => {
        if (!file) return
        open(file.id)
        seekCited(file.id, href)
      }}
    >
      <FileText aria-hidden />
      <span>{children}</span>
    </button>
  )
}

export function InlineCode({ text }: { text: string }) {
  const { files, from } = useContext(FilesContext)
  // A plain word, such as a variable's name, may happen to name a folder.
  const nearby = text.includes('.') && from.replace(/[^/]*$/, '') + text
  const file = (nearby && fileAt(nearby, files)) || fileAt(text, files)
  return file ? <FileChip file={file}>{text}</FileChip> : <code>{text}</code>
}

const WITHIN_CHIP = { files: [], from: '', open() {} }

export function Link({ href = '', children }: ComponentProps<'a'>) {
  const { files, from } = useContext(FilesContext)
  const file = linkedFile(href, files, from)
  const url = safeUrl(href)
  const label = <FilesContext value={WITHIN_CHIP}>{children}</FilesContext>
  if (file || href.startsWith('file:')) {
    return (
      <FileChip file={file} href={href}>
        {label}
      </FileChip>
    )
  }
  const openMessage = citedMessage(href)
  if (openMessage) {
    return (
      <button type="button" className="markdown-chip" onClick={openMessage}>
        <TextQuote aria-hidden />
        <span>{label}</span>
      </button>
    )
  }
  if (href.startsWith('#user-content-fnref')) return null
  if (!url) return children
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  )
}
