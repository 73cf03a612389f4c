import type { Upload } from '@plait/sync'
import {
  type CSSProperties,
  type KeyboardEvent,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
} from 'react'
import { VList, type VListHandle } from 'virtua'
import { href, openFile, placeOfFile, usePlace } from '../../app/place'
import { useOutbox } from '../../sync/account'
import { useRights } from '../../sync/indexes'
import { isWithin } from '../paths'
import { useUploads } from '../useUploads'
import { FileMenu } from './FileMenu'
import { rowAfterKey } from './keys'
import { setOpen } from './opened'
import type { Prompt } from './Prompts'
import type { Row } from './rows'
import { useStrings } from './strings'
import { TreeRow } from './TreeRow'
import type { TreeActions } from './useTreeActions'
import type { useTreeDrag } from './useTreeDrag'

interface Props {
  project: string
  rows: Row[]
  actions: TreeActions
  drag: ReturnType<typeof useTreeDrag>
  onPrompt(prompt: Prompt): void
}

/** By file, the upload that it waits for and the command that carries that. */
function useTransfers() {
  const outbox = useOutbox()
  const uploads = useUploads()
  return useMemo(() => {
    const byId = new Map(uploads.map((upload) => [upload.id, upload]))
    const transfers = new Map<string, { id: string; upload?: Upload }>()
    for (const { id, command, done } of outbox) {
      if (!done && 'upload_id' in command && 'file_id' in command)
        transfers.set(command.file_id, { id, upload: byId.get(command.upload_id) })
    }
    return transfers
  }, [outbox, uploads])
}

export function Tree({ project, rows, actions, drag, onPrompt }: Props) {
  const t = useStrings()
  const shown = usePlace()?.file
  const { edit } = useRights(project)
  const transfers = useTransfers()
  const list = useRef<VListHandle>(null)
  // Most of the sidebar is for chats, until the person turns to the files.
  const [browsing, setBrowsing] = useState(false)
  // When the row with the focus goes, the one that takes its place gets the focus.
  const [focused, setFocused] = useState({ key: shown, index: 0 })
  const found = rows.findIndex(({ key }) => key === focused.key)
  const active = found < 0 ? Math.min(focused.index, rows.length - 1) : found
  const wantsFocus = useRef(false)

  const scrollToShown = useEffectEvent(() =>
    list.current?.scrollToIndex(
      rows.findIndex(({ key }) => key === shown),
      { align: 'nearest' },
    ),
  )
  const listed = rows.some(({ key }) => key === shown) && shown
  useEffect(() => void (listed && scrollToShown()), [listed])

  const changeable = ({ file }: Row) => (edit && !file?.awaits && !file?.implied ? file : undefined)

  function activate({ file, opens, open }: Row) {
    if (opens !== undefined) {
      setOpen(project, [opens], !open)
      setBrowsing(true)
    } else if (file && !file.awaits) openFile(project, file.id)
  }

  function onKeyDown(event: KeyboardEvent, row: Row, index: number) {
    if (event.target !== event.currentTarget || event.ctrlKey || event.altKey) return
    const key = event.metaKey ? event.key === 'Backspace' && 'Delete' : event.key
    const file = changeable(row)
    const next = key ? rowAfterKey(key, rows, index) : undefined
    const folds = row.opens !== undefined && key === (row.open ? 'ArrowLeft' : 'ArrowRight')
    if (key === 'Enter' || key === ' ' || folds) activate(row)
    else if (key === 'F2' && file) onPrompt({ ask: 'rename', file })
    else if (key === 'Delete' && file) {
      wantsFocus.current = true
      actions.trash(file)
    } else if (next !== undefined) {
      wantsFocus.current = true
      setFocused({ key: rows[next]?.key, index: next })
      list.current?.scrollToIndex(next, { align: 'nearest' })
    } else return
    event.preventDefault()
  }

  /** A row that has just been drawn is invisible until the list has measured it, and cannot take the focus before. */
  function takeFocus(element: HTMLElement | null) {
    if (!element?.isConnected || !wantsFocus.current) return
    element.focus({ preventScroll: true })
    if (document.activeElement === element) wantsFocus.current = false
    else requestAnimationFrame(() => element.tabIndex === 0 && takeFocus(element))
  }

  return (
    // A tree that scrolls ends on half a row, which shows that there is more.
    <div
      style={{ '--rows': rows.length, '--room': browsing ? '38dvh' : undefined } as CSSProperties}
      onTouchEnd={() => setBrowsing(true)}
      className="h-[calc(var(--rows)*var(--row))] max-h-[calc(round(down,var(--room),var(--row))+var(--row)/2)] [--room:26dvh] [--row:1.75rem] touch:[--room:max(16dvh,var(--row))] touch:[--row:2.75rem]"
    >
      <VList ref={list} role="tree" aria-label={t.files} data={rows} keepMounted={[active]} className="px-2">
        {(row, index) => {
          const { file } = row
          const movable = changeable(row)
          const transfer = file && transfers.get(file.id)
          const opensAt = file && row.opens === undefined && !file.awaits && placeOfFile(project, file.id)
          return (
            <TreeRow
              key={row.key}
              ref={index === active ? takeFocus : undefined}
              row={row}
              href={opensAt ? href(opensAt) : undefined}
              current={row.key === shown}
              active={index === active}
              receiving={!!drag.target && isWithin(file?.path ?? row.folder, drag.target)}
              upload={transfer?.upload}
              draggable={!!movable}
              onDragStart={(event) => movable && drag.begin(event, movable)}
              onFocus={() => setFocused({ key: row.key, index })}
              onKeyDown={(event) => onKeyDown(event, row, index)}
              onActivate={() => activate(row)}
              menu={
                file && (
                  <FileMenu
                    project={project}
                    file={file}
                    uploading={transfer?.upload?.done ? undefined : transfer?.id}
                    actions={actions}
                    onPrompt={onPrompt}
                  />
                )
              }
            />
          )
        }}
      </VList>
    </div>
  )
}
