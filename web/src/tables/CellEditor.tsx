import { Popover } from 'radix-ui'
import { type KeyboardEvent, useId, useLayoutEffect, useRef, useState } from 'react'
import { cx } from '../ui/cx'
import { isComposing } from '../ui/Listbox'
import { useFitted } from '../ui/useFitted'
import { DatePicker } from './DatePicker'
import { addOptions, isOption, LIMITS } from './edits'
import type { Column, Row } from './model'
import { useTable } from './scope'
import { useStrings } from './strings'
import { useEntry } from './useEntry'

const SUGGESTED = 50

interface Props {
  row: Row
  column: Column
  /** Replaces the value, when typing opened the editor. */
  first?: string
  /** With a step, the focus returns to the grid, that many rows and columns on. */
  onClose(step?: [number, number]): void
}

export function CellEditor({ row, column, first, onClose }: Props) {
  const t = useStrings()
  const { model, people } = useTable()
  const entry = useEntry(row, column, first)
  const field = useRef<HTMLTextAreaElement>(null)
  const list = useId()
  const [pointed, point] = useState<number>()
  useLayoutEffect(() => {
    field.current?.focus({ preventScroll: true })
    field.current?.setSelectionRange(LIMITS.cellCharacters, LIMITS.cellCharacters)
  }, [])

  const { type } = column
  const known = type === 'choice' ? column.options : type === 'person' ? people : []
  const wanted = entry.isTyped ? entry.text.trim() : ''
  const isWanted = (label: string) => label.toLowerCase() === wanted.toLowerCase()
  const offered = known
    .filter((label) => label.toLowerCase().includes(wanted.toLowerCase()))
    .slice(0, SUGGESTED)
  if (type === 'choice' && isOption(wanted) && !known.some(isWanted)) offered.push(wanted)
  const active = pointed ?? (wanted ? Math.max(0, offered.findIndex(isWanted)) : -1)

  function finish(step: [number, number], label = offered[active]) {
    model.change(() => {
      if (label !== undefined) entry.set(label)
      if (label !== undefined && !known.includes(label)) addOptions(model, column.id, [label])
      entry.save()
    })
    onClose(step)
  }

  useFitted(field, entry.text)

  function onKeyDown(event: KeyboardEvent) {
    event.stopPropagation()
    const { key, shiftKey, altKey } = event
    const down = key === 'ArrowDown' ? 1 : key === 'ArrowUp' ? -1 : 0
    if (isComposing(event) || (key === 'Enter' && (shiftKey || altKey) && type === 'text')) return
    if (key === 'Escape') {
      entry.set(undefined)
      onClose([0, 0])
    } else if (key === 'Enter') finish([1, 0])
    else if (key === 'Tab') finish([0, shiftKey ? -1 : 1])
    else if (down && offered.length)
      point((Math.max(active, down < 0 ? 0 : -1) + down + offered.length) % offered.length)
    else if (down && !entry.text.includes('\n')) finish([down, 0])
    else return
    event.preventDefault()
  }

  const isDate = type === 'date' || type === 'datetime'
  return (
    <Popover.Root open={offered.length > 0}>
      <Popover.Anchor
        data-editor
        onKeyDown={onKeyDown}
        onMouseDown={(event) => event.stopPropagation()}
        onDoubleClick={(event) => event.stopPropagation()}
        onBlur={(event) =>
          !event.currentTarget.contains(event.relatedTarget) && document.hasFocus() && onClose()
        }
        className="absolute top-0 left-0 z-1 flex select-text min-h-full w-full bg-raised shadow-pop outline-2 outline-accent -outline-offset-2"
      >
        <textarea
          ref={field}
          rows={1}
          aria-label={column.name}
          {...(offered.length > 0 && { 'aria-controls': list, 'aria-activedescendant': `${list}${active}` })}
          inputMode={type === 'number' ? 'decimal' : undefined}
          placeholder={isDate ? t.dateExample[type] : undefined}
          maxLength={LIMITS.cellCharacters}
          value={entry.text}
          onChange={(event) => {
            entry.set(event.target.value)
            point(undefined)
          }}
          className={cx('max-h-48 w-full resize-none px-2 py-1.5 outline-none', isDate && 'pr-8')}
        />
        {isDate && <DatePicker timed={type === 'datetime'} text={entry.text} onPick={entry.set} />}
      </Popover.Anchor>
      <Popover.Portal>
        <Popover.Content
          id={list}
          role="listbox"
          aria-label={column.name}
          align="start"
          sideOffset={4}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
          onMouseDown={(event) => {
            event.preventDefault()
            event.stopPropagation()
          }}
          className="z-50 max-h-64 min-w-(--radix-popover-trigger-width) max-w-72 overflow-y-auto rounded-xl border bg-raised p-1 shadow-pop"
        >
          {offered.map((label, index) => (
            <button
              key={label}
              id={`${list}${index}`}
              ref={(element) => void (index === active && element?.scrollIntoView({ block: 'nearest' }))}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onClick={(event) => {
                event.stopPropagation()
                finish([0, 0], label)
              }}
              className="block w-full truncate rounded-lg px-2.5 py-1.5 touch:py-2.5 text-left hover:bg-hover aria-selected:bg-active"
            >
              {known.includes(label) ? label : t.addChoice(label)}
            </button>
          ))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  )
}
