import DOMPurify from 'dompurify'
import { RotateCw, ShieldCheck } from 'lucide-react'
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { useCommon } from '../../i18n/common'
import { useLink } from '../../sync/account'
import { Button, IconButton } from '../../ui/Button'
import { cx } from '../../ui/cx'
import { Unloaded } from '../Unloaded'
import type { Source } from './Preview'
import stage from './stage.html?url&no-inline'
import { useStrings } from './strings'

/** Only Chromium, from 152, can keep a page's scripts off WebRTC. A page cannot test for that without calling out. */
const CAN_SEAL = Number(/Chrome\/(\d+)/.exec(navigator.userAgent)?.[1]) >= 152

function Stage({ name, text, restart }: Source & { restart(): void }) {
  const t = useStrings()
  const common = useCommon()
  const link = useLink()
  const frame = useRef<HTMLIFrameElement>(null)
  const [ready, setReady] = useState(false)
  const [blocked, setBlocked] = useState(false)
  // Consent is for the page as it was shown, not for what someone writes into it later.
  const [trusted, setTrusted] = useState<string>()
  const inert = !CAN_SEAL && trusted !== text
  const html = useMemo(
    () => (inert ? `<!doctype html>${DOMPurify.sanitize(text, { WHOLE_DOCUMENT: true })}` : text),
    [inert, text],
  )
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
    if (ready) frame.current?.contentWindow?.postMessage({ html, title }, '*')
  }, [ready, html, title])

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
          {inert ? t.scriptsOff : blocked ? t.blocked : CAN_SEAL ? t.sealed : t.scriptsOn}
        </p>
        {inert && (
          <Button size="sm" onClick={() => setTrusted(text)}>
            {t.runScripts}
          </Button>
        )}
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
