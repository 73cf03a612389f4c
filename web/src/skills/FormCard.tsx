import { ClipboardList } from 'lucide-react'
import type { Form, FormField, Question, Reply, ToolPart } from '../api.generated'
import { Card } from '../chat/cards/Card'
import { useStrings as useCardStrings } from '../chat/cards/strings'
import { useAwaited, useScope } from '../chat/context'
import type { Placed } from '../chat/text'
import { useSend } from '../sync/commands'
import { Button } from '../ui/Button'
import { Field, Input, Select, Textarea } from '../ui/Input'
import { useKept } from '../ui/useKept'
import { useStrings } from './strings'

const MAX_CHARACTERS = 20_000

/** For each field, what is typed or the options that are chosen. */
type Values = string[][]

export function FormCard({ message, call, form }: { message: string; call: Placed<ToolPart>; form: Form }) {
  const t = useStrings()
  const cards = useCardStrings()
  const { chat, canEdit } = useScope()
  const send = useSend()
  const { questions } = call.part
  const [values, setValues] = useKept<Values>(
    `form.${call.key}`,
    form.fields.map(({ value }) => (value ? [value] : [])),
  )
  const awaited = useAwaited(
    (sent) => sent.type === 'tool.answer' && sent.message_id === message && sent.part === call.index,
  )
  const filled = values.map((value) => value.some((it) => it.trim()))

  function submit(rest: 'skip' | 'decide') {
    const replies = values.map((value, index): Reply => {
      if (!filled[index]) return { kind: rest, chosen: [], text: '' }
      const isChoice = !!questions[index]?.options.length
      return { kind: 'answer', chosen: isChoice ? value : [], text: isChoice ? '' : value.join() }
    })
    send({ type: 'tool.answer', chat_id: chat, message_id: message, part: call.index, replies })
  }
  return (
    <Card icon={ClipboardList} title={form.title}>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          submit('skip')
        }}
      >
        <fieldset disabled={!canEdit || awaited} className="wrap-anywhere grid min-w-0 grid-cols-1 gap-3">
          {form.fields.map((field, index) => (
            <Control
              // biome-ignore lint/suspicious/noArrayIndexKey: a form's fields never change
              key={index}
              field={field}
              question={questions[index] as Question}
              value={values[index] ?? []}
              onChange={(value) => setValues(values.with(index, value))}
            />
          ))}
          <div className="mt-1 flex flex-wrap items-center gap-2">
            <Button
              type="submit"
              variant="primary"
              disabled={form.fields.some(({ required }, index) => required && !filled[index])}
            >
              {t.submit}
            </Button>
            <Button disabled={filled.every(Boolean)} onClick={() => submit('decide')}>
              {t.decide}
            </Button>
            <p className="ml-auto text-faint text-xs">
              {awaited ? cards.sending : !canEdit && cards.editorsOnly}
            </p>
          </div>
        </fieldset>
      </form>
    </Card>
  )
}

interface ControlProps {
  field: FormField
  question: Question
  value: string[]
  onChange(value: string[]): void
}

function Control({ field: { kind, required }, question, value, onChange }: ControlProps) {
  const t = useStrings()
  const label = required ? `${question.question} (${t.required})` : question.question
  const options = question.options.map((option) => option.label)
  if (kind === 'any_of') {
    return (
      <fieldset className="flex min-w-0 flex-wrap gap-1.5">
        <legend className="mb-1.5 font-medium">{label}</legend>
        {options.map((option) => (
          <label
            key={option}
            className="flex cursor-pointer items-center gap-2 rounded-lg border px-3 py-2 hover:bg-hover has-checked:border-accent has-checked:bg-accent-soft"
          >
            <input
              type="checkbox"
              checked={value.includes(option)}
              onChange={({ target }) =>
                onChange(options.filter((it) => (it === option ? target.checked : value.includes(it))))
              }
              className="size-4 shrink-0 accent-accent"
            />
            {option}
          </label>
        ))}
      </fieldset>
    )
  }
  const bound = {
    required,
    value: value[0] ?? '',
    onChange: (event: { target: { value: string } }) => onChange([event.target.value]),
  }
  return (
    <Field label={label}>
      {kind === 'one_of' ? (
        <Select {...bound}>
          <option value="">{t.unchosen}</option>
          {options.map((option) => (
            <option key={option} value={option}>
              {option}
            </option>
          ))}
        </Select>
      ) : kind === 'long_text' ? (
        <Textarea dir="auto" className="max-h-60 min-h-16" maxLength={MAX_CHARACTERS} {...bound} />
      ) : (
        <Input
          type={kind}
          maxLength={MAX_CHARACTERS}
          {...(kind === 'number' && { step: 'any' })}
          {...(kind === 'date' && { max: '9999-12-31' })}
          {...bound}
        />
      )}
    </Field>
  )
}
