import { ArrowUp, Sparkles } from 'lucide-react'
import { useLayoutEffect, useRef, useState } from 'react'
import { Button, IconButton } from '../ui/Button'
import { isComposing } from '../ui/Listbox'
import type { Running } from './Editor'
import { ASK_KEY, askIsOpen, closeAsk, openAsk } from './editor/asking'
import type { Span } from './editor/decorate'
import { selectedPassage } from './editor/formatting'
import { shortcut } from './shortcut'
import { useStrings } from './strings'

export function AskBox({
  view,
  state,
  onAsk,
}: Running & { onAsk(instruction: string, passage: Span): void }) {
  const t = useStrings()
  const open = state.field(askIsOpen)
  const input = useRef<HTMLInputElement>(null)
  // This outlives the box, so an instruction is still there if it closes by accident.
  const [instruction, setInstruction] = useState('')
  useLayoutEffect(() => {
    if (open) input.current?.focus({ preventScroll: true })
  }, [open])

  function ask(text: string) {
    const passage = selectedPassage(view.state)
    if (passage.from === passage.to) return
    setInstruction('')
    closeAsk(view, passage.to)
    onAsk(text, passage)
  }

  if (!open) {
    return (
      <button
        type="button"
        aria-label={t.askLabel}
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => openAsk(view)}
        className="canvas-ask-button flex h-8 touch:h-10 items-center gap-1.5 whitespace-nowrap rounded-lg border bg-raised px-2.5 font-medium shadow-pop hover:bg-sunken"
      >
        <Sparkles aria-hidden className="text-accent" />
        {t.ask}
        <kbd className="touch:hidden ml-1 font-normal font-sans text-faint text-xs">{shortcut(ASK_KEY)}</kbd>
      </button>
    )
  }
  return (
    <form
      aria-label={t.askLabel}
      className="w-[min(24rem,100cqw-1rem)] animate-appear rounded-xl border bg-raised shadow-pop"
      onKeyDown={(event) => event.key === 'Escape' && !isComposing(event) && closeAsk(view)}
      onSubmit={(event) => {
        event.preventDefault()
        ask(instruction.trim())
      }}
    >
      <div className="flex items-center gap-2 py-1.5 pr-1.5 pl-3">
        <Sparkles aria-hidden className="text-accent" />
        <input
          ref={input}
          aria-label={t.askPlaceholder}
          placeholder={t.askPlaceholder}
          enterKeyHint="send"
          value={instruction}
          onChange={(event) => setInstruction(event.target.value)}
          className="h-8 touch:h-11 min-w-0 flex-1 outline-none"
        />
        <IconButton
          type="submit"
          size="sm"
          variant="primary"
          icon={ArrowUp}
          label={t.send}
          disabled={!instruction.trim()}
        />
      </div>
      <div className="flex flex-wrap gap-0.5 border-t p-1.5">
        {t.presets.map((preset) => (
          <Button key={preset.label} size="sm" variant="ghost" onClick={() => ask(preset.instruction)}>
            {preset.label}
          </Button>
        ))}
      </div>
    </form>
  )
}
