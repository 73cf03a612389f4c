import type { Replica } from '@plait/sync'
import { Columns3, Plus, Table2 } from 'lucide-react'
import { type KeyboardEvent, useCallback, useMemo, useState } from 'react'
import type * as Y from 'yjs'
import type { Member } from '../api.generated'
import { language as chosenLanguage } from '../i18n/language'
import { useLive } from '../sync/live'
import { useRecords, useReplica } from '../sync/replica'
import { Button } from '../ui/Button'
import { cx } from '../ui/cx'
import { Empty } from '../ui/Empty'
import { Notice } from '../ui/Notice'
import { toast } from '../ui/toast'
import { Board } from './Board'
import { ColumnDialog } from './ColumnDialog'
import { addRows, hasRoom } from './edits'
import { Grid } from './Grid'
import { type Column, Model, type Settings, type Sort } from './model'
import { RowDialog } from './RowDialog'
import { filterOn, Rules } from './Rules'
import { type Scope, TableScope } from './scope'
import { select } from './selecting'
import { useStrings } from './strings'
import { ViewBar } from './ViewBar'

const ALL_ROWS: Settings = { filters: [], sorts: [], group: '' }
const NONE: ReadonlySet<string> = new Set()

/** A table opens again in the view that it was left in. */
const remembered = new Map<string, string | undefined>()

interface Props {
  projectId: string
  path: string
  replica: Replica
  doc: Y.Doc
  editable: boolean
  hidden: boolean
}

export default function TableFile({ projectId, path, replica, doc, editable, hidden }: Props) {
  const t = useStrings()
  const model = Model.of(doc)
  const snapshot = useLive(model)
  const language = useLive(chosenLanguage)
  const members = useRecords<Member>(useReplica(`project:${projectId}`).state?.doc, 'members')
  const people = useMemo(() => [...members.values()].map(({ name }) => name).sort(), [members])
  const [chosen, setChosen] = useState(remembered.get(replica.id))
  const [unsaved, setUnsaved] = useState<Partial<Settings>>()
  const [kept, setKept] = useState(NONE)
  const [rulesOpen, setRulesOpen] = useState(false)
  const [openedRow, openRow] = useState<string>()
  const [opened, setOpened] = useState<{ column?: Column }>()

  const { columns, rows, views } = snapshot
  const view = views.find(({ id }) => id === chosen)
  const settings = { ...(view ?? ALL_ROWS), ...unsaved }
  const { filters, sorts } = settings
  const shown = useMemo(
    () => select({ columns, rows }, { filters, sorts }, people, language, kept),
    [columns, rows, filters, sorts, people, language, kept],
  )
  const adjust = useCallback((change: Partial<Settings>) => {
    setUnsaved((earlier) => ({ ...earlier, ...change }))
    setKept(NONE)
  }, [])
  const onSort = useCallback((sort: Sort) => adjust({ sorts: [sort] }), [adjust])
  const onFilter = useCallback(
    (column: Column) => {
      adjust({ filters: [...filters, filterOn(column)] })
      setRulesOpen(true)
    },
    [adjust, filters],
  )
  function choose(id?: string) {
    remembered.set(replica.id, id)
    setChosen(id)
    setUnsaved(undefined)
    setKept(NONE)
  }

  const scope = useMemo((): Scope => {
    const keep = (ids: string[]) => setKept((earlier) => new Set([...earlier, ...ids]))
    const isFull = (rows: number, columns: number) =>
      !hasRoom(model, rows, columns) && (toast(t.full) ?? true)
    return {
      ...{ model, replica, columns, people, language, editable, keep, openRow },
      addRow(cells = {}, before) {
        const ids = isFull(1, 0) ? [] : addRows(model, [cells], before)
        keep(ids)
        return ids[0]
      },
      openColumn: (column) => (column || !isFull(0, 1)) && setOpened({ column }),
    }
  }, [model, replica, columns, people, language, editable, t])

  function onKeyDown(event: KeyboardEvent) {
    const inField = (event.target as Element).closest('input, textarea')
    if (!editable || inField || !(event.ctrlKey || event.metaKey) || !['KeyZ', 'KeyY'].includes(event.code))
      return
    event.preventDefault()
    if (event.code === 'KeyY' || event.shiftKey) model.history.redo()
    else model.history.undo()
  }

  const disputed = useMemo(() => rows.filter(({ rivals }) => rivals), [rows])
  const group = columns.find(({ id }) => id === settings.group)
  const isBoard = view?.kind === 'board'
  const row = openedRow ? model.row(openedRow) : undefined
  return (
    <TableScope value={scope}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only listens for the keys of undo and redo */}
      <div onKeyDown={onKeyDown} className={cx('flex min-h-0 flex-1 flex-col', hidden && 'hidden')}>
        <ViewBar
          {...{ snapshot, view, settings, unsaved, rulesOpen }}
          onRules={setRulesOpen}
          onChoose={choose}
        />
        {rulesOpen && <Rules settings={settings} isBoard={isBoard} onChange={adjust} />}
        {editable && disputed[0] && (
          <div className="border-b p-2">
            <Notice
              tone="warning"
              actions={
                <Button size="sm" onClick={() => openRow(disputed[0]?.id)}>
                  {t.review}
                </Button>
              }
            >
              {t.disputedRows(disputed.length)}
            </Notice>
          </div>
        )}
        {!columns.length ? (
          <Empty icon={Table2} title={t.noColumns} text={editable && t.noColumnsText}>
            {editable && (
              <Button variant="primary" icon={Plus} onClick={() => scope.openColumn()}>
                {t.addColumn}
              </Button>
            )}
          </Empty>
        ) : !isBoard ? (
          <Grid label={path} rows={shown} sorts={sorts} onSort={onSort} onFilter={onFilter} />
        ) : group ? (
          <Board rows={shown} group={group} sorted={sorts.length > 0} />
        ) : (
          <Empty icon={Columns3} title={t.noGroup}>
            <Button onClick={() => setRulesOpen(true)}>{t.chooseGroup}</Button>
          </Empty>
        )}
        {row && <RowDialog row={row} onClose={() => openRow(undefined)} />}
        {opened && <ColumnDialog column={opened.column} onClose={() => setOpened(undefined)} />}
      </div>
    </TableScope>
  )
}
