import { useState } from 'react'
import { useCommon } from '../i18n/common'
import { Dialog, FormActions } from '../ui/Dialog'
import { Field, Input, Select, Textarea } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { addColumns, describeColumn, isOption, LIMITS, setOptions, viewsUsing } from './edits'
import { type Column, type ColumnType, freeName, TYPES } from './model'
import { useTable } from './scope'
import { useStrings } from './strings'
import { fits } from './values'
import { ZoneSelect } from './ZoneSelect'
import { ownZone } from './zones'

const SUGGESTED_CHOICES = 30

/** `column` is as it was when the dialog opened. Without one, it adds a column. */
export function ColumnDialog({ column, onClose }: { column?: Column; onClose(): void }) {
  const t = useStrings()
  const common = useCommon()
  const { model, columns, people } = useTable()
  const [name, setName] = useState(column?.name ?? '')
  const [type, setType] = useState<ColumnType>(column?.type ?? 'text')
  const [choices, setChoices] = useState(column?.options.join('\n') ?? '')
  const [unit, setUnit] = useState(column?.unit ?? '')
  const [zone, setZone] = useState(column?.type === 'datetime' ? column.zone : ownZone())

  const { rows, views } = model.get()
  const values = column ? rows.map((row) => row.cells[column.id] ?? '') : []
  const options = [...new Set(choices.split('\n').map((line) => line.trim()))].filter(Boolean)
  const wanted = name.trim().replace(/\s+/g, ' ')
  const isTaken =
    freeName(
      wanted,
      columns.filter(({ id }) => id !== column?.id).map((other) => other.name),
    ) !== wanted
  const isTooLong = type === 'choice' && !options.every(isOption)
  const planned = column && { ...column, type, options }
  const misfits = planned ? values.filter((value) => !fits(planned, value, people)).length : 0
  const used = column ? viewsUsing(views, column.id) : []

  function save() {
    const fields = {
      name: wanted,
      type,
      ...(type === 'number' && { unit: unit.trim() }),
      ...(type === 'datetime' && { zone }),
    }
    // What was not changed here is left to whoever else is changing it.
    const changed = Object.entries(fields).filter(([field, value]) => column?.[field as 'name'] !== value)
    model.change(() => {
      const [id = ''] = column ? [column.id] : addColumns(model, [{}])
      describeColumn(model, id, Object.fromEntries(changed))
      if (type === 'choice') setOptions(model, id, column?.options ?? [], options)
    })
    onClose()
  }

  return (
    <Dialog title={column ? t.editColumn : t.addColumn} onClose={onClose}>
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          save()
        }}
      >
        <Field label={common.name} hint={isTaken && t.nameTaken}>
          <Input
            value={name}
            maxLength={200}
            aria-invalid={isTaken}
            onChange={(event) => setName(event.target.value)}
          />
        </Field>
        <Field label={t.type}>
          <Select
            value={type}
            onChange={(event) => {
              setType(event.target.value as ColumnType)
              if (!choices)
                setChoices([...new Set(values)].filter(isOption).slice(0, SUGGESTED_CHOICES).join('\n'))
            }}
          >
            {TYPES.map((each) => (
              <option key={each} value={each}>
                {t.types[each]}
              </option>
            ))}
          </Select>
        </Field>
        {type === 'choice' && (
          <Field label={t.choices} hint={t.choicesHint(LIMITS.optionCharacters)}>
            <Textarea
              className="max-h-48 min-h-20"
              aria-invalid={isTooLong}
              value={choices}
              onChange={(event) => setChoices(event.target.value)}
            />
          </Field>
        )}
        {type === 'number' && (
          <Field label={t.unit} hint={t.unitHint}>
            <Input value={unit} maxLength={8} onChange={(event) => setUnit(event.target.value)} />
          </Field>
        )}
        {type === 'datetime' && <ZoneSelect zone={zone} onChange={setZone} />}
        {misfits > 0 && <Notice tone="warning">{t.willNotFit(misfits)}</Notice>}
        {used.length > 0 && <Notice>{t.usedBy(used.map((view) => view.name).join(', '))}</Notice>}
        <FormActions disabled={!wanted || isTaken || isTooLong} onClose={onClose}>
          {column ? common.save : common.create}
        </FormActions>
      </form>
    </Dialog>
  )
}
