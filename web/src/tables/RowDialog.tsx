import { Fragment } from 'react'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { Field, Input, Select, Textarea } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { DatePicker } from './DatePicker'
import { LIMITS, setCell } from './edits'
import type { Column, Row } from './model'
import { useTable } from './scope'
import { useStrings } from './strings'
import { useEntry } from './useEntry'
import { fits, editable as typed } from './values'

function RowField({ row, column }: { row: Row; column: Column }) {
  const t = useStrings()
  const { model, people, editable, keep } = useTable()
  const entry = useEntry(row, column)
  const { type, name } = column
  const value = row.cells[column.id] ?? ''
  const isFit = fits(column, value, people)
  const choose = (next: string) => {
    keep([row.id])
    setCell(model, row.id, column.id, next)
  }
  if (type === 'checkbox' && isFit) {
    return (
      <label className="flex w-fit items-center gap-2 font-medium">
        <input
          type="checkbox"
          disabled={!editable}
          checked={value === 'true'}
          onChange={(event) => choose(String(event.target.checked))}
          className="size-4 accent-accent"
        />
        {name}
      </label>
    )
  }
  const typing = {
    value: entry.text,
    readOnly: !editable,
    maxLength: LIMITS.cellCharacters,
    'aria-invalid': !isFit,
    onChange: (event: { target: { value: string } }) => entry.set(event.target.value),
    onBlur: entry.save,
  }
  const isDate = type === 'date' || type === 'datetime'
  return (
    <Field label={name} hint={isFit ? type === 'datetime' && column.zone : t.misfit[type]}>
      {type === 'choice' || type === 'person' ? (
        <Select
          disabled={!editable}
          aria-invalid={!isFit}
          value={value}
          onChange={(event) => choose(event.target.value)}
        >
          <option value="">{t.noValue}</option>
          {[...(type === 'choice' ? column.options : people), ...(isFit ? [] : [value])].map((label) => (
            <option key={label} value={label}>
              {label}
            </option>
          ))}
        </Select>
      ) : type === 'text' ? (
        <Textarea rows={1} {...typing} />
      ) : (
        <span className="relative">
          <Input placeholder={isDate ? t.dateExample[type] : undefined} {...typing} />
          {isDate && editable && (
            <DatePicker timed={type === 'datetime'} text={entry.text} onPick={entry.set} />
          )}
        </span>
      )}
    </Field>
  )
}

function Rivals({ row, column }: { row: Row; column: Column }) {
  const t = useStrings()
  const { model, editable } = useTable()
  const rivals = row.rivals?.[column.id]
  if (!rivals) return null
  return (
    <Notice tone="warning">
      <p>{t.disputedCell}</p>
      {[row.cells[column.id] ?? '', ...rivals].map((value) => (
        <div key={value} className="mt-2 flex items-start justify-between gap-3">
          <p className="wrap-anywhere whitespace-pre-wrap py-1 font-medium">{typed(column, value)}</p>
          {editable && (
            <Button
              size="sm"
              aria-label={`${t.keepValue}: ${value.slice(0, 100)}`}
              onClick={() => setCell(model, row.id, column.id, value)}
            >
              {t.keepValue}
            </Button>
          )}
        </div>
      ))}
    </Notice>
  )
}

/** All of one row's cells, as a form. Each is saved as it is left. */
export function RowDialog({ row, onClose }: { row: Row; onClose(): void }) {
  const t = useStrings()
  const { columns } = useTable()
  return (
    <Dialog title={row.cells[columns[0]?.id ?? '']?.slice(0, 100) || t.row} onClose={onClose}>
      {columns.map((column) => (
        <Fragment key={column.id}>
          <RowField row={row} column={column} />
          <Rivals row={row} column={column} />
        </Fragment>
      ))}
    </Dialog>
  )
}
