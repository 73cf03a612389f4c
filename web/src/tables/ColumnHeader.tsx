import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, ListFilter, Pencil, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { deleteColumn, moveColumn, viewsUsing } from './edits'
import type { Column, Sort } from './model'
import { offerUndo } from './offerUndo'
import { TYPE_ICONS, useTable } from './scope'
import { useStrings } from './strings'

interface Props {
  column: Column
  tabIndex: number
  sort?: Sort
  onSort(sort: Sort): void
  onFilter(column: Column): void
}

export function ColumnHeader({ column, tabIndex, sort, onSort, onFilter }: Props) {
  const t = useStrings()
  const { model, columns, editable, openColumn } = useTable()
  const [open, setOpen] = useState(false)
  const [Icon, Arrow] = [TYPE_ICONS[column.type], sort?.descending ? ArrowDown : ArrowUp]
  const { id, name } = column
  const index = columns.indexOf(column)

  function remove() {
    const views = viewsUsing(model.get().views, id).map((view) => view.name)
    deleteColumn(model, column)
    const text = [t.deletedColumn(name), views.length > 0 && t.usedBy(views.join(', '))]
      .filter(Boolean)
      .join(' ')
    offerUndo(model, text)
  }

  const trigger = (
    <button
      type="button"
      tabIndex={tabIndex}
      title={column.type === 'datetime' ? `${name} (${column.zone})` : name}
      // The menu would open on the press, before a drag can start, and on the arrow that leads to the first row.
      onPointerDownCapture={(event) => event.stopPropagation()}
      onClick={() => setOpen(!open)}
      onKeyDown={(event) => event.key === 'ArrowDown' && event.preventDefault()}
      className="flex size-full items-center gap-1.5 text-left outline-none"
    >
      <Icon role="img" aria-label={t.types[column.type]} className="size-3.5 text-faint" />
      <span className="truncate">{name}</span>
      {sort && (
        <Arrow
          role="img"
          aria-label={sort.descending ? t.descending : t.ascending}
          className="size-3.5 text-accent"
        />
      )}
    </button>
  )
  return (
    <Menu trigger={trigger} open={open} onOpenChange={setOpen}>
      <MenuItem icon={ArrowUp} onSelect={() => onSort({ column: id, descending: false })}>
        {t.ascending}
      </MenuItem>
      <MenuItem icon={ArrowDown} onSelect={() => onSort({ column: id, descending: true })}>
        {t.descending}
      </MenuItem>
      <MenuItem icon={ListFilter} onSelect={() => onFilter(column)}>
        {t.filter}
      </MenuItem>
      {editable && (
        <>
          <MenuSeparator />
          <MenuItem icon={Pencil} onSelect={() => openColumn(column)}>
            {t.editColumn}
          </MenuItem>
          <MenuItem
            icon={ArrowLeft}
            disabled={!index}
            onSelect={() => moveColumn(model, id, columns[index - 1]?.id)}
          >
            {t.moveLeft}
          </MenuItem>
          <MenuItem
            icon={ArrowRight}
            disabled={!columns[index + 1]}
            onSelect={() => moveColumn(model, id, columns[index + 2]?.id)}
          >
            {t.moveRight}
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={remove}>
            {t.deleteColumn}
          </MenuItem>
        </>
      )}
    </Menu>
  )
}
