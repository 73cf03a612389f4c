import { openSearchPanel } from '@codemirror/search'
import {
  Bold,
  Code,
  Heading1,
  Heading2,
  Heading3,
  Italic,
  Link,
  List,
  ListChecks,
  ListOrdered,
  type LucideIcon,
  Redo2,
  Search,
  Strikethrough,
  TextQuote,
  Undo2,
} from 'lucide-react'
import { Toolbar as Base } from 'radix-ui'
import { Fragment, memo } from 'react'
import { IconButton } from '../ui/Button'
import type { Running } from './Editor'
import { type Format, formats } from './editor/formatting'
import { shortcut } from './shortcut'
import { useStrings } from './strings'

const GROUPS: Partial<Record<Format, LucideIcon>>[] = [
  { heading1: Heading1, heading2: Heading2, heading3: Heading3 },
  { bold: Bold, italic: Italic, strike: Strikethrough, code: Code, link: Link },
  { bullets: List, numbers: ListOrdered, tasks: ListChecks, quote: TextQuote },
]

interface ToolProps {
  icon: LucideIcon
  label: string
  binding: string
  disabled?: boolean
  pressed?: boolean
  run(): void
}

function Tool({ binding, pressed, run, disabled, ...props }: ToolProps) {
  return (
    <Base.Button asChild disabled={disabled}>
      <IconButton
        {...props}
        size="sm"
        keys={shortcut(binding)}
        aria-pressed={pressed}
        // The editor keeps the focus, and a phone its keyboard.
        onMouseDown={(event) => event.preventDefault()}
        onClick={run}
      />
    </Base.Button>
  )
}

interface ToolsProps extends Omit<Running, 'state'> {
  markdown: boolean
  readOnly: boolean
  canUndo: boolean
  canRedo: boolean
  /** The formats at the caret, as a string so that equal lists are equal props. */
  on: string
}

/** Drawing these takes much of a frame, so a key that changes none of them must not. */
const Tools = memo(function Tools({ view, undo, markdown, readOnly, canUndo, canRedo, on }: ToolsProps) {
  const t = useStrings()
  const inEditor = (action: () => void) => () => {
    action()
    view.focus()
  }
  return (
    <Base.Root aria-label={t.toolbar} className="flex items-center gap-1">
      <div className="flex min-w-0 flex-1 items-center gap-0.5 overflow-x-auto mask-r-from-[calc(100%-2rem)] py-1 pr-6 pl-0.5 [scrollbar-width:none]">
        {!readOnly && (
          <>
            <Tool
              icon={Undo2}
              label={t.undo}
              binding="Mod-z"
              disabled={!canUndo}
              run={inEditor(() => undo.undo())}
            />
            <Tool
              icon={Redo2}
              label={t.redo}
              binding="Mod-Shift-z"
              disabled={!canRedo}
              run={inEditor(() => undo.redo())}
            />
          </>
        )}
        {markdown &&
          !readOnly &&
          GROUPS.map((group) => (
            <Fragment key={Object.keys(group).join()}>
              <Base.Separator className="mx-1 h-4 w-px shrink-0 bg-line" />
              {(Object.entries(group) as [Format, LucideIcon][]).map(([name, icon]) => (
                <Tool
                  key={name}
                  icon={icon}
                  label={t.formats[name]}
                  binding={formats[name].key}
                  pressed={on.split(' ').includes(name)}
                  run={inEditor(() => formats[name].run(view))}
                />
              ))}
            </Fragment>
          ))}
      </div>
      <Tool
        icon={Search}
        label={readOnly ? t.find : t.findAndReplace}
        binding="Mod-f"
        run={() => openSearchPanel(view)}
      />
    </Base.Root>
  )
})

export function Toolbar({ view, state, undo, markdown }: Running & { markdown: boolean }) {
  const on = markdown && view.hasFocus ? Object.entries(formats).filter(([, { isOn }]) => isOn(state)) : []
  return (
    <Tools
      {...{ view, undo, markdown }}
      readOnly={state.readOnly}
      canUndo={undo.canUndo()}
      canRedo={undo.canRedo()}
      on={on.map(([name]) => name).join(' ')}
    />
  )
}
