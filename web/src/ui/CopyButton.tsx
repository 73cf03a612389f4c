import { Check, Copy } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useCommon } from '../i18n/common'
import { IconButton } from './Button'

export async function copyText(text: string) {
  if (isSecureContext) return navigator.clipboard.writeText(text)
  // A server on a home network is often reached over plain HTTP, where there is no `navigator.clipboard`.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text)
    event.preventDefault()
  }
  addEventListener('copy', fill, { once: true })
  document.execCommand('copy')
}

export function CopyButton({ text, label }: { text: string | (() => string); label?: string }) {
  const t = useCommon()
  const [copied, setCopied] = useState(false)
  useEffect(() => {
    if (!copied) return
    const timer = setTimeout(() => setCopied(false), 1500)
    return () => clearTimeout(timer)
  }, [copied])
  return (
    <IconButton
      size="sm"
      icon={copied ? Check : Copy}
      label={copied ? t.copied : (label ?? t.copy)}
      onClick={() => copyText(typeof text === 'string' ? text : text()).then(() => setCopied(true))}
    />
  )
}
