import {
  ArrowDown,
  ArrowUp,
  BetweenHorizontalEnd,
  BetweenHorizontalStart,
  ChevronUp,
  Copy,
  Maximize2,
  Plus,
  Trash2,
} from 'lucide-react'
import { useCommon } from '../i18n/common'
import { Button } from '../ui/Button'
import { copyText } from '../ui/CopyButton'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { copy } from './clipboard'
import { useTable } from './scope'
import { useStrings } from './strings'
import type { RowActions } from './useRowActions'
import type { Selection } from './useSelection'

interface Props {
  shown: number
  selection: Selection
  actions: RowActions
  menu: { open: boolean; onOpenChange(open: boolean): void }
}

export function GridFooter({ shown, selection, actions, menu }: Props) {
  const t = useStrings()
  const common = useCommon()
  const { model, editable, openRow } = useTable()
  const { active, rows, columns } = selection
  const total = model.get().rows.length
  const trigger = (
    <Button size="sm" variant="ghost" icon={ChevronUp}>
      {t.selected(rows.length)}
    </Button>
  )
  return (
    <div className="flex min-h-10 touch:min-h-12 shrink-0 items-center gap-1 border-t px-2.5">
      {editable && (
        <Button size="sm" variant="ghost" icon={Plus} onClick={() => actions.add()}>
          {t.addRow}
        </Button>
      )}
      {active && (
        <Menu side="top" trigger={trigger} {...menu}>
          <MenuItem icon={Maximize2} onSelect={() => openRow(active.row)}>
            {t.openRow}
          </MenuItem>
          <MenuItem icon={Copy} onSelect={() => copyText(copy(rows, columns))}>
            {common.copy}
          </MenuItem>
          {editable && (
            <>
              <MenuSeparator />
              <MenuItem icon={BetweenHorizontalStart} onSelect={() => actions.add('above')}>
                {t.insertAbove}
              </MenuItem>
              <MenuItem icon={BetweenHorizontalEnd} onSelect={() => actions.add('below')}>
                {t.insertBelow}
              </MenuItem>
              <MenuItem icon={ArrowUp} disabled={!actions.canMove} onSelect={() => actions.move(-1)}>
                {t.moveUp}
              </MenuItem>
              <MenuItem icon={ArrowDown} disabled={!actions.canMove} onSelect={() => actions.move(1)}>
                {t.moveDown}
              </MenuItem>
              <MenuItem icon={Trash2} danger onSelect={actions.remove}>
                {t.deleteRows(rows.length)}
              </MenuItem>
            </>
          )}
        </Menu>
      )}
      <p role="status" className="ml-auto truncate pl-2 text-faint text-xs tabular-nums">
        {shown === total ? t.rows(total) : t.rowsOf(shown, total)}
      </p>
    </div>
  )
}
