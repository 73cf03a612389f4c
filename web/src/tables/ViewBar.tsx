import { ChevronDown, Columns3, ListFilter, Pencil, Plus, Redo2, Table2, Trash2, Undo2 } from 'lucide-react'
import { useState } from 'react'
import { useCommon } from '../i18n/common'
import { Button, IconButton } from '../ui/Button'
import { NameDialog } from '../ui/Dialog'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { MOD } from '../ui/media'
import { addView, deleteView, saveView } from './edits'
import type { Settings, Snapshot, View } from './model'
import { offerUndo } from './offerUndo'
import { useTable } from './scope'
import { useStrings } from './strings'

const ICONS = { grid: Table2, board: Columns3 }

interface Props {
  snapshot: Snapshot
  /** None stands for all rows. */
  view?: View
  settings: Settings
  /** What this person has changed in the view, and not saved for everyone. */
  unsaved?: Partial<Settings>
  rulesOpen: boolean
  onRules(open: boolean): void
  /** Opens a view as it is saved. */
  onChoose(view?: string): void
}

export function ViewBar({ snapshot, view, settings, unsaved, rulesOpen, onRules, onChoose }: Props) {
  const t = useStrings()
  const common = useCommon()
  const { model, columns, editable } = useTable()
  const [naming, setNaming] = useState<'grid' | 'board' | 'rename'>()
  const count = settings.filters.length + settings.sorts.length

  function named(name: string) {
    if (naming === 'rename' || !naming) return view && saveView(model, view.id, { name })
    const lanes = ['choice', 'person', 'checkbox'].flatMap((type) =>
      columns.filter((column) => column.type === type),
    )
    const group = naming === 'board' ? ((lanes[0] ?? columns[0])?.id ?? '') : ''
    onChoose(addView(model, { ...settings, name, kind: naming, group }))
  }
  function save() {
    if (!view) return setNaming('grid')
    saveView(model, view.id, unsaved ?? {})
    onChoose(view.id)
  }
  function remove({ id, name }: View) {
    deleteView(model, id)
    offerUndo(model, t.deletedView(name))
  }

  const trigger = (
    <Button
      size="sm"
      variant="ghost"
      icon={ICONS[view?.kind ?? 'grid']}
      className="min-w-0 shrink! text-ink!"
    >
      <span className="sr-only">{t.view}: </span>
      <span className="max-w-48 truncate">{view?.name ?? t.allRows}</span>
      <ChevronDown aria-hidden className="size-3.5 text-faint" />
    </Button>
  )
  return (
    <div className="flex min-h-10 touch:min-h-12 shrink-0 flex-wrap items-center gap-1 border-b px-2.5 py-1">
      <Menu trigger={trigger}>
        <MenuItem icon={Table2} checked={!view} onSelect={() => onChoose()}>
          {t.allRows}
        </MenuItem>
        {snapshot.views.map(({ id, kind, name }) => (
          <MenuItem key={id} icon={ICONS[kind]} checked={id === view?.id} onSelect={() => onChoose(id)}>
            {name}
          </MenuItem>
        ))}
        {editable && (
          <>
            <MenuSeparator />
            <MenuItem icon={Plus} onSelect={() => setNaming('grid')}>
              {t.naming.grid}
            </MenuItem>
            <MenuItem icon={Plus} onSelect={() => setNaming('board')}>
              {t.naming.board}
            </MenuItem>
          </>
        )}
        {editable && view && (
          <>
            <MenuItem icon={Pencil} onSelect={() => setNaming('rename')}>
              {t.naming.rename}
            </MenuItem>
            <MenuItem icon={Trash2} danger onSelect={() => remove(view)}>
              {t.deleteView}
            </MenuItem>
          </>
        )}
      </Menu>
      <Button
        size="sm"
        variant="ghost"
        icon={ListFilter}
        aria-expanded={rulesOpen}
        onClick={() => onRules(!rulesOpen)}
      >
        <span className="@max-md:sr-only">{t.rules}</span>
        {count > 0 && <span className="rounded-full bg-accent-soft px-1.5 text-accent">{count}</span>}
      </Button>
      {unsaved && (
        <span className="@max-md:order-last flex @max-md:w-full gap-1">
          {editable && (
            <Button size="sm" onClick={save}>
              {view ? t.saveView : t.saveAsView}
            </Button>
          )}
          <Button size="sm" variant="ghost" onClick={() => onChoose(view?.id)}>
            {t.reset}
          </Button>
        </span>
      )}
      {editable && (
        <span className="ml-auto flex">
          <IconButton
            size="sm"
            icon={Undo2}
            label={common.undo}
            keys={`${MOD}Z`}
            disabled={!snapshot.canUndo}
            onClick={() => model.history.undo()}
          />
          <IconButton
            size="sm"
            icon={Redo2}
            label={t.redo}
            disabled={!snapshot.canRedo}
            onClick={() => model.history.redo()}
          />
        </span>
      )}
      {naming && (
        <NameDialog
          title={t.naming[naming]}
          action={naming === 'rename' ? common.rename : common.create}
          initial={naming === 'rename' ? view?.name : ''}
          maxLength={100}
          onClose={() => setNaming(undefined)}
          onSubmit={named}
        />
      )}
    </div>
  )
}
