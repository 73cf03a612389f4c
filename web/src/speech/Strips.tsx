import { Clock, Mic } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useCommon } from '../i18n/common'
import { useFormat } from '../i18n/format'
import { reasonOf } from '../i18n/refusals'
import { download } from '../markdown/download'
import { useAccount, useLink } from '../sync/account'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { Spinner } from '../ui/Spinner'
import { dictaphoneOf, type Taking } from './dictaphone'
import type { Place, Recording } from './store'
import { useStrings } from './strings'

const STRIP = 'flex min-h-9 items-center gap-2.5 rounded-xl bg-hover pr-1 pl-3 text-muted text-sm'
const BARS = 48

/** The loudness of the last few seconds, from 0 to 1, so that a dead microphone shows at once. */
function useLevels(stream: MediaStream) {
  const [levels, setLevels] = useState<number[]>(() => Array(BARS).fill(0))
  useEffect(() => {
    const context = new AudioContext()
    const analyser = context.createAnalyser()
    const samples = new Float32Array(analyser.fftSize)
    context.createMediaStreamSource(stream).connect(analyser)
    const timer = setInterval(() => {
      analyser.getFloatTimeDomainData(samples)
      const peak = Math.min(1, Math.sqrt(Math.max(0, ...samples)))
      setLevels((before) => [...before.slice(1), peak])
    }, 100)
    return () => {
      clearInterval(timer)
      void context.close()
    }
  }, [stream])
  return levels
}

export function Listening({ taking, onCancel }: { taking: Taking; onCancel(): void }) {
  const t = useStrings()
  const common = useCommon()
  const format = useFormat()
  const bars = useLevels(taking.stream).map((level, at) => `M${4 * at + 2} ${10 - 8 * level}v${16 * level}`)
  return (
    <div className={STRIP}>
      <span aria-hidden className="size-2 shrink-0 rounded-full bg-danger" />
      <span role="status" className="font-medium text-ink">
        {t.listening}
      </span>
      <span role="timer" className="shrink-0 text-faint text-xs tabular-nums">
        {format.duration((Date.now() - taking.began) / 1000)}
      </span>
      <svg
        aria-hidden="true"
        viewBox={`0 0 ${4 * BARS} 20`}
        preserveAspectRatio="xMaxYMid slice"
        className="ml-auto h-5 w-48 min-w-0 shrink! stroke-accent"
      >
        <path d={bars.join('')} strokeWidth="2" strokeLinecap="round" />
      </svg>
      <Button size="sm" variant="ghost" onClick={onCancel}>
        {common.cancel}
      </Button>
    </div>
  )
}

export function Waiting({ recording, here }: { recording: Recording; here: Place }) {
  const t = useStrings()
  const common = useCommon()
  const format = useFormat()
  const dictaphone = dictaphoneOf(useAccount())
  const online = useLink() === 'online'
  const { id, problem, ended } = recording
  const isHere = (recording.chat ?? recording.project) === (here.chat ?? here.project)
  const name = t.recording(format.duration(Math.max(1, recording.seconds)), isHere)
  const discard = (
    <Button size="sm" variant={problem ? 'secondary' : 'ghost'} onClick={() => dictaphone.discard(id)}>
      {t.discard}
    </Button>
  )

  async function save() {
    const extension = recording.type.match(/webm|ogg/)?.[0] ?? 'm4a'
    download(`${t.fileName}.${extension}`, recording.type, await dictaphone.sound(recording))
  }
  if (problem) {
    const isLost = problem.code === 'not_found' || problem.code === 'forbidden'
    return (
      <Notice
        tone="danger"
        actions={
          <>
            {discard}
            <Button size="sm" onClick={save}>
              {t.download}
            </Button>
            <Button size="sm" onClick={() => dictaphone.retry(id, isLost ? here : undefined)}>
              {isLost ? t.putHere : common.retry}
            </Button>
          </>
        }
      >
        <span className="font-medium">{name}.</span> {isLost ? t.placeGone : reasonOf(problem)}
      </Notice>
    )
  }
  const Icon = ended ? Clock : Mic
  return (
    <div className={STRIP}>
      {ended && online ? (
        <Spinner className="size-3.5 text-accent" />
      ) : (
        <Icon aria-hidden className="size-3.5" />
      )}
      <span role="status" className="min-w-0 flex-1 py-1.5">
        {ended ? `${name}. ${online ? t.transcribing : t.kept}` : t.unfinished}
      </span>
      {ended && discard}
    </div>
  )
}
