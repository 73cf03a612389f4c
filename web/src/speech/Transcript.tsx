import { AudioLines, FileText } from 'lucide-react'
import { useState } from 'react'
import type { Heard } from '../api.generated'
import { useScope } from '../chat/context'
import { Fold } from '../chat/Fold'
import { useFormat } from '../i18n/format'
import { translated } from '../i18n/refusals'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { useStrings } from './strings'

/** What the agent was given of an attached recording. */
export function Transcript({ name, heard }: { name: string; heard: Heard }) {
  const t = useStrings()
  const format = useFormat()
  const { openFile } = useScope()
  const [open, setOpen] = useState(false)
  const { file, problem } = heard
  if (problem) {
    return (
      <Notice tone="warning" className="mb-1.5 ml-auto w-fit max-w-[85%]">
        {t.notTranscribed(name)} {translated(problem)}
      </Notice>
    )
  }
  return (
    <div className="mb-1.5 ml-auto flex max-w-[85%] flex-col items-end gap-1">
      <Fold open={open} onToggle={setOpen}>
        <AudioLines aria-hidden />
        <span className="truncate">{t.transcriptOf(name)}</span>
        <span className="shrink-0 text-faint text-xs tabular-nums">{format.duration(heard.seconds)}</span>
      </Fold>
      {open && (
        <p dir="auto" className="wrap-anywhere whitespace-pre-wrap border-l pl-4 text-muted leading-relaxed">
          {heard.text}
        </p>
      )}
      {open && file && (
        <Button size="sm" icon={FileText} onClick={() => openFile(file)}>
          {t.openTranscript}
        </Button>
      )}
    </div>
  )
}
