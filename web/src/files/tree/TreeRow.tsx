import type { Upload } from '@plait/sync'
import { ChevronRight, Ellipsis, EyeOff, Folder, FolderOpen } from 'lucide-react'
import { type ComponentProps, type ReactNode, useState } from 'react'
import { useShownPath } from '../../i18n/folders'
import { IconButton } from '../../ui/Button'
import { cx } from '../../ui/cx'
import { Menu, ROW_MENU } from '../../ui/Menu'
import { fileIcon } from '../content'
import { nameOf } from '../paths'
import { UploadRing } from '../UploadRing'
import type { Row } from './rows'
import { useStrings } from './strings'

/** Deeper rows are not indented further, so that their names stay readable. */
const MAX_INDENT = 8

interface Props extends ComponentProps<'div'> {
  row: Row
  /** Where a file opens. */
  href?: string
  current: boolean
  /** The tree's one stop for the Tab key. */
  active: boolean
  /** Something is being dragged into this row's folder. */
  receiving: boolean
  upload?: Upload
  menu?: ReactNode
  onActivate(): void
}

export function TreeRow({
  row,
  href,
  current,
  active,
  receiving,
  upload,
  menu,
  onActivate,
  ...props
}: Props) {
  const t = useStrings()
  const shown = useShownPath()
  const [menuOpen, setMenuOpen] = useState(false)
  const { file, opens, open } = row
  const name = file ? nameOf(shown(file.path)) : t.hidden(row.hidden ?? 0)
  const Icon = !file ? EyeOff : opens ? (open ? FolderOpen : Folder) : fileIcon(name, file.kind)
  const Face = href ? 'a' : 'div'
  return (
    <div
      role="treeitem"
      tabIndex={active ? 0 : -1}
      aria-label={name}
      aria-level={row.level}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-expanded={open}
      aria-selected={current}
      aria-busy={!!upload}
      data-folder={file?.kind === 'folder' ? file.path : row.folder}
      {...props}
      onContextMenu={(event) => {
        if (!menu) return
        event.preventDefault()
        setMenuOpen(true)
      }}
      className={cx(
        'group flex h-(--row) select-none items-center pr-0.5 -outline-offset-2!',
        receiving ? 'bg-accent-soft' : current ? 'rounded-lg bg-active' : 'rounded-lg hover:bg-hover',
        (!file || file.awaits) && 'text-faint',
      )}
    >
      <Face
        href={href}
        tabIndex={href ? -1 : undefined}
        draggable={false}
        title={file && shown(file.path)}
        style={{ paddingLeft: 10 + 14 * Math.min(row.level - 1, MAX_INDENT) }}
        className="flex h-full min-w-0 flex-1 cursor-pointer items-center gap-2.5 pr-1 outline-none"
        onClick={(event) => {
          if (href && (event.ctrlKey || event.metaKey || event.shiftKey)) return
          event.preventDefault()
          onActivate()
        }}
      >
        {upload ? <UploadRing upload={upload} /> : <Icon aria-hidden className={cx(file && 'text-muted')} />}
        <span className="truncate">{name}</span>
        {opens !== undefined && (
          <ChevronRight
            aria-hidden
            className={cx('-ml-1.5 size-3.5 text-faint transition-transform', open && 'rotate-90')}
          />
        )}
      </Face>
      {menu && (
        <span className={ROW_MENU}>
          <Menu
            pressOn="[role=treeitem]"
            open={menuOpen}
            onOpenChange={setMenuOpen}
            trigger={<IconButton size="sm" icon={Ellipsis} label={t.actions} tabIndex={active ? 0 : -1} />}
          >
            {menu}
          </Menu>
        </span>
      )}
    </div>
  )
}
