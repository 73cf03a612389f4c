import { ClipboardList } from 'lucide-react'
import type { Form, FormField, Question, Reply, ToolPart } from '../api.generated'
import { CardForm } from '../chat/cards/Card'
import { useScope } from '../chat/context'
import type { Placed } from '../chat/text'
import { useSend } from '../sync/commands'
import { Button } from '../ui/Button'
import { Choice } from '../ui/Choice'
import { Field, Input, Select, Textarea } from '../ui/Input'
import { useKept } from '../ui/useKept'
import { useStrings } from './strings'

const MAX_CHARACTERS = 20_000

/** For each field, what is typed or the options that are chosen. */
type Values = string[][]

export function FormCard({ message, call, form }: { message: string; call: Placed<ToolPart>; form: Form }) {
  const t = useStrings()
  const { chat } = useScope()
  const send = useSend()
  const { questions } = call.part
  const [values, setValues] = useKept<Values>(
    `form.${call.key}`,
    form.fields.map(({ value }) => (value ? [value] : [])),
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
    <CardForm
      icon={ClipboardList}
      title={form.title}
      onSubmit={() => submit('skip')}
      message={message}
      part={call.index}
      buttons={
        <>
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
        </>
      }
    >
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
    </CardForm>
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
          <Choice
            key={option}
            checked={value.includes(option)}
            onChange={(on) => onChange(options.filter((it) => (it === option ? on : value.includes(it))))}
          >
            {option}
          </Choice>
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
