import { RotateCw, ShieldCheck } from 'lucide-react'
import { useEffect, useLayoutEffect, useRef, useState } from 'react'
import { useCommon } from '../../i18n/common'
import { useLink } from '../../sync/account'
import { IconButton } from '../../ui/Button'
import { cx } from '../../ui/cx'
import { Unloaded } from '../Unloaded'
import type { Source } from './Preview'
import stage from './stage.html?url&no-inline'
import { useStrings } from './strings'

function Stage({ name, text, restart }: Source & { restart(): void }) {
  const t = useStrings()
  const common = useCommon()
  const link = useLink()
  const frame = useRef<HTMLIFrameElement>(null)
  const [ready, setReady] = useState(false)
  const [blocked, setBlocked] = useState(false)
  const title = t.preview(name)

  useLayoutEffect(() => {
    const listen = ({ source, data }: MessageEvent) => {
      if (source !== frame.current?.contentWindow) return
      if (data === 'ready') setReady(true)
      if (data === 'blocked') setBlocked(true)
    }
    addEventListener('message', listen)
    return () => removeEventListener('message', listen)
  }, [])

  useEffect(() => {
    setBlocked(false)
    // A sandboxed frame has no origin that could be named.
    if (ready) frame.current?.contentWindow?.postMessage({ html: text, title }, '*')
  }, [ready, text, title])

  return (
    <>
      {!ready && (
        <Unloaded error={link === 'offline' ? { message: common.unreachable } : undefined} retry={restart} />
      )}
      <iframe
        ref={frame}
        src={stage}
        title={title}
        sandbox="allow-scripts"
        referrerPolicy="no-referrer"
        className={cx('min-h-0 w-full flex-1 bg-white [color-scheme:light]', !ready && 'hidden')}
      />
      <div className="flex shrink-0 items-center gap-2 border-t py-0.5 pr-2 pl-4 text-muted text-xs">
        <ShieldCheck aria-hidden className={cx('size-3.5', blocked && 'text-warning')} />
        <p role="status" className="min-w-0 flex-1 py-1">
          {blocked ? t.blocked : t.sealed}
        </p>
        <IconButton size="sm" icon={RotateCw} label={t.restart} onClick={restart} />
      </div>
    </>
  )
}

/** A page whose scripts run, with no origin and no network. stage.html says how. */
export function HtmlPreview(source: Source) {
  const [run, setRun] = useState(0)
  return <Stage key={run} {...source} restart={() => setRun(run + 1)} />
}
