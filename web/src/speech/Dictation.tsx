import { Check, Mic } from 'lucide-react'
import { type RefObject, useEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { useCommon } from '../i18n/common'
import { useAccount } from '../sync/account'
import { useLive } from '../sync/live'
import { Button, IconButton } from '../ui/Button'
import { touch } from '../ui/media'
import { Notice } from '../ui/Notice'
import { toast } from '../ui/toast'
import { dictaphoneOf, type Hindrance } from './dictaphone'
import { Listening, Waiting } from './Strips'
import { useStrings } from './strings'

interface Props {
  project: string
  chat?: string
  /** The draft, and the field that shows it. */
  text: string
  field: RefObject<HTMLTextAreaElement | null>
  /** Where recordings are shown. */
  shelf: HTMLElement | null
}

/** The composer's microphone, and the recordings that are on their way to a draft. */
export function Dictation({ project, chat, text, field, shelf }: Props) {
  const t = useStrings()
  const common = useCommon()
  const dictaphone = dictaphoneOf(useAccount())
  const { recordings, taking } = useLive(dictaphone)
  const [hindrance, setHindrance] = useState<Hindrance>()
  const place = chat ?? project
  const shown = useRef<string>(null)
  const expected = useRef<string>(null)

  useEffect(() => {
    shown.current = place
    dictaphone.onWords = (recording) => {
      if ((recording.chat ?? recording.project) === place) expected.current = recording.text ?? null
      else toast(useStrings.get().addedElsewhere)
    }
    return () => {
      shown.current = expected.current = null
      dictaphone.onWords = undefined
      dictaphone.get().taking?.stop()
    }
  }, [dictaphone, place])

  // The caret moves past the new words, unless the person is at work earlier in the text or somewhere else.
  useEffect(() => {
    const [words, input] = [expected.current, field.current]
    if (!words || !input || !text.endsWith(words)) return
    expected.current = null
    const active = document.activeElement
    if (active === input && input.selectionStart < text.length - words.length - 1) return
    input.setSelectionRange(text.length, text.length)
    input.scrollTop = input.scrollHeight
    if (!touch.get() && (active === document.body || input.closest('[data-composer]')?.contains(active)))
      input.focus()
  }, [text, field])

  useEffect(() => {
    if (!taking) return
    // Escape would otherwise stop the agent.
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== 'Escape' || (event.target as Element).closest('[role=dialog], [role=menu]')) return
      event.preventDefault()
      taking.stop()
    }
    addEventListener('keydown', onKey, true)
    return () => removeEventListener('keydown', onKey, true)
  }, [taking])

  async function toggle() {
    if (taking) return taking.stop()
    setHindrance(undefined)
    setHindrance(await dictaphone.start({ project, chat }, () => shown.current === place))
  }

  const strips = (
    <div className="grid max-h-[30dvh] grid-cols-1 gap-1.5 overflow-y-auto px-2 pt-2 empty:hidden">
      {hindrance && (
        <Notice
          tone="warning"
          actions={
            <Button size="sm" onClick={() => setHindrance(undefined)}>
              {common.close}
            </Button>
          }
        >
          {t.hindrances[hindrance]}
        </Notice>
      )}
      {recordings.map(
        (recording) =>
          recording.id !== taking?.id && (
            <Waiting key={recording.id} recording={recording} here={{ project, chat }} />
          ),
      )}
      {taking && <Listening taking={taking} onCancel={() => dictaphone.discard(taking.id)} />}
    </div>
  )
  return (
    <>
      <IconButton
        icon={taking ? Check : Mic}
        label={taking ? t.finish : t.dictate}
        keys={taking && 'Esc'}
        variant={taking ? 'danger' : 'ghost'}
        className="rounded-full!"
        onClick={toggle}
      />
      {shelf && createPortal(strips, shelf)}
    </>
  )
}
