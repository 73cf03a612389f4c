import { newId } from '@plait/sync'
import { useRef, useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { ColumnChoice, ImportOptions, PlannedColumn, TablePlan, Unclear } from '../api.generated'
import { openFile } from '../app/place'
import { Unloaded } from '../canvas/Unloaded'
import { useLoaded } from '../canvas/useLoaded'
import { nameOf } from '../files/paths'
import { useCommon } from '../i18n/common'
import { ApiError, api } from '../sync/api'
import { type File, useFiles } from '../sync/indexes'
import { useReplica } from '../sync/replica'
import { Dialog, FormActions } from '../ui/Dialog'
import { Field, Input, Select } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { Segments } from '../ui/Segments'
import { toast } from '../ui/toast'
import { type ColumnType, Model, TYPES } from './model'
import { PlanCounts } from './PlanSummary'
import { useStrings as usePlanStrings } from './planStrings'
import { useStrings } from './strings'
import { ZoneSelect } from './ZoneSelect'
import { ownZone } from './zones'

function loadPlan(request: string): Promise<TablePlan> {
  const { file, table, options } = JSON.parse(request)
  return api('POST', `/api/files/${file}/import-plan${table && `?table_id=${table}`}`, options)
}

function Mapping({
  column,
  targets,
  onChange,
}: {
  column: PlannedColumn
  targets: string[]
  onChange(choice: ColumnChoice): void
}) {
  const t = usePlanStrings()
  const { types } = useStrings()
  const { source, name, type, is_new, examples } = column
  const fresh = (is_new && name) || source
  return (
    <div className="flex items-center gap-3 py-1.5">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{source}</p>
        <p className="truncate text-faint text-xs">{examples.join(' · ')}</p>
      </div>
      <Select
        aria-label={source}
        value={!name ? '' : is_new ? `new ${type}` : `into ${name}`}
        onChange={({ target: { value } }) =>
          onChange(
            value.startsWith('new ')
              ? { source, name: fresh, type: value.slice(4) as ColumnType }
              : { source, name: value.slice(5), type: null },
          )
        }
        className="w-48 max-w-[50%]"
      >
        {targets.map((target) => (
          <option key={target} value={`into ${target}`}>
            → {target}
          </option>
        ))}
        {!targets.some((target) => target.toLowerCase() === fresh.toLowerCase()) &&
          TYPES.map((each) => (
            <option key={each} value={`new ${each}`}>
              {targets.length ? `${types[each]}, ${t.isNew}` : types[each]}
            </option>
          ))}
        <option value="">{t.leaveOut}</option>
      </Select>
    </div>
  )
}

function Question({
  unclear,
  answer,
  onAnswer,
}: {
  unclear: Unclear
  answer: string
  onAnswer(answer: string): void
}) {
  const t = usePlanStrings()
  const { option, column, line, value } = unclear
  const question = t.questions[option](value, column, line)
  return (
    <Notice tone={answer ? 'info' : 'warning'}>
      <p className="mb-2">{question}</p>
      {option === 'encoding' ? (
        <Select aria-label={question} value={answer} onChange={({ target }) => onAnswer(target.value)}>
          <option value="" disabled />
          {Object.entries(t.answers.encoding).map(([name, label]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </Select>
      ) : (
        <Segments<string> label={question} options={t.answers[option]} value={answer} onChange={onAnswer} />
      )}
    </Notice>
  )
}

/** Shows what importing a CSV or XLSX file would do, and does just that. */
export default function ImportDialog({
  projectId,
  file,
  onClose,
}: {
  projectId: string
  file: File
  onClose(): void
}) {
  const t = usePlanStrings()
  const common = useCommon()
  const tables = useFiles(projectId).filter(({ kind, trashed }) => kind === 'table' && !trashed)
  const [table, setTable] = useState('')
  const [path, setPath] = useState(file.path.replace(/(?<=[^/])\.\w+$/, ''))
  const [options, setOptions] = useState<Partial<ImportOptions>>({ zone: ownZone() })
  const [fresh] = useState(newId)
  const loaded = useLoaded(JSON.stringify({ file: file.id, table, options }), loadPlan)
  const request = useRequest()
  const doc = useReplica(table ? `file:${table}` : null).state?.doc
  const targets = doc
    ? Model.of(doc)
        .get()
        .columns.map(({ name }) => name)
    : []
  const set = (change: Partial<ImportOptions>) => setOptions({ ...options, ...change })

  // The form stays in place while the next plan loads, and so do questions once they are answered.
  const held = useRef({
    plan: loaded.value,
    asked: new Map<string, Unclear>(),
    sent: { body: '', id: '' },
  }).current
  held.plan = loaded.value ?? held.plan
  for (const unclear of loaded.value?.unclear ?? [])
    if (!held.asked.has(unclear.option)) held.asked.set(unclear.option, unclear)
  const { plan } = held

  async function submit({ digest, added }: TablePlan) {
    const command = {
      type: 'table.import',
      file_id: file.id,
      table_id: table || fresh,
      path,
      options,
      plan: digest,
    }
    // Trying again after a lost answer is the same command, so it adds nothing.
    const body = JSON.stringify(command)
    if (held.sent.body !== body) held.sent = { body, id: newId() }
    await api('POST', '/api/commands', { id: held.sent.id, ...command }).catch((error) => {
      if (error instanceof ApiError && error.problem.code === 'conflict') loaded.retry()
      throw error
    })
    toast(t.imported(added))
    onClose()
    openFile(projectId, command.table_id)
  }

  return (
    <Dialog wide focusPanel title={t.importTitle(nameOf(file.path))} onClose={onClose}>
      {!plan ? (
        <Unloaded {...loaded} />
      ) : (
        <form
          aria-busy={!loaded.value && !loaded.error}
          className="grid grid-cols-1 gap-4"
          onSubmit={(event) => {
            event.preventDefault()
            void request.run(() => submit(plan))
          }}
        >
          <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
            <Field label={t.into}>
              <Select
                value={table}
                onChange={(event) => {
                  setTable(event.target.value)
                  set({ columns: [], key: [] })
                }}
              >
                <option value="">{t.newTable}</option>
                {tables.map(({ id, path }) => (
                  <option key={id} value={id}>
                    {path}
                  </option>
                ))}
              </Select>
            </Field>
            {!table && (
              <Field label={common.name}>
                <Input value={path} maxLength={200} onChange={(event) => setPath(event.target.value)} />
              </Field>
            )}
            {plan.sheets.length > 1 && (
              <Field label={t.sheet}>
                <Select
                  value={options.sheet ?? plan.sheet}
                  onChange={(event) => set({ sheet: event.target.value, columns: [], key: [] })}
                >
                  {plan.sheets.map((sheet) => (
                    <option key={sheet} value={sheet}>
                      {sheet}
                    </option>
                  ))}
                </Select>
              </Field>
            )}
            {plan.columns.some(({ type, is_new }) => type === 'datetime' && is_new) && (
              <ZoneSelect zone={options.zone ?? 'UTC'} onChange={(zone) => set({ zone })} />
            )}
            <Field label={t.key}>
              <Select
                value={options.key?.[0] ?? ''}
                onChange={({ target: { value } }) => set({ key: value ? [value] : [] })}
              >
                <option value="">{t.allColumns}</option>
                {plan.columns.map(({ source, name }) => name && <option key={source}>{source}</option>)}
              </Select>
            </Field>
          </div>
          {[...held.asked.values()].map((unclear) => (
            <Question
              key={unclear.option}
              unclear={unclear}
              answer={options[unclear.option] ?? ''}
              // An answer about no column can change what the columns are.
              onAnswer={(answer) =>
                set({ [unclear.option]: answer, ...(!unclear.column && { columns: [], key: [] }) })
              }
            />
          ))}
          <fieldset aria-label={t.columns} className="min-w-0 divide-y border-y">
            {plan.columns.map((column) => (
              <Mapping
                key={column.source}
                column={column}
                targets={targets}
                onChange={(choice) =>
                  set({
                    columns: [
                      ...(options.columns ?? []).filter(({ source }) => source !== choice.source),
                      choice,
                    ],
                  })
                }
              />
            ))}
          </fieldset>
          <PlanCounts plan={plan} />
          {plan.repeated > 0 && (
            <label className="flex w-fit items-center gap-2">
              <input
                type="checkbox"
                checked={!!options.skip_repeats}
                onChange={(event) => set({ skip_repeats: event.target.checked })}
                className="size-4 accent-accent"
              />
              {t.skipRepeats}
            </label>
          )}
          {(loaded.error ?? request.error) && (
            <Notice tone="danger">{(loaded.error ?? request.error)?.message}</Notice>
          )}
          <FormActions
            busy={request.busy}
            disabled={!loaded.value || plan.unclear.length > 0 || !(table ? plan.added : path.trim())}
            onClose={onClose}
          >
            {t.import(plan.added)}
          </FormActions>
        </form>
      )}
    </Dialog>
  )
}
