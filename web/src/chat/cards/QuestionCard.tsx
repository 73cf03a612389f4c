import { MessageCircleQuestion } from 'lucide-react'
import { useId } from 'react'
import type { Question, Reply, ToolPart } from '../../api.generated'
import { useSend } from '../../sync/commands'
import { Button } from '../../ui/Button'
import { Choice } from '../../ui/Choice'
import { Input } from '../../ui/Input'
import { useKept } from '../../ui/useKept'
import { useScope } from '../context'
import type { Placed } from '../text'
import { CardForm } from './Card'
import { useStrings } from './strings'

const BLANK: Reply = { kind: 'answer', chosen: [], text: '' }

const isGiven = (reply: Reply) => reply.kind !== 'answer' || reply.chosen.length > 0 || !!reply.text.trim()

export function QuestionCard({ message, call }: { message: string; call: Placed<ToolPart> }) {
  const t = useStrings()
  const { chat } = useScope()
  const send = useSend()
  const { questions } = call.part
  const [replies, setReplies] = useKept(
    `question.${call.key}`,
    questions.map(() => BLANK),
  )
  if (call.part.status !== 'question') return <Answered part={call.part} />

  const submit = (replies: Reply[]) =>
    send({ type: 'tool.answer', chat_id: chat, message_id: message, part: call.index, replies })
  // Skipping and leaving it to the agent apply to the questions that have no answer yet.
  const rest = (kind: Reply['kind']) =>
    submit(replies.map((reply) => (isGiven(reply) ? reply : { ...BLANK, kind })))
  const complete = replies.every(isGiven)
  const begun = replies.some(isGiven)
  return (
    <CardForm
      icon={MessageCircleQuestion}
      title={t.asks(questions.length)}
      onSubmit={() => submit(replies)}
      message={message}
      part={call.index}
      buttons={
        <>
          <Button type="submit" variant="primary" disabled={!complete}>
            {t.submit}
          </Button>
          <Button disabled={complete} onClick={() => rest('decide')}>
            {begun && !complete ? t.decideRest : t.decide}
          </Button>
          <Button variant="ghost" disabled={complete} onClick={() => rest('skip')}>
            {begun && !complete ? t.skipRest : t.skip}
          </Button>
        </>
      }
    >
      {questions.map((question, index) => (
        <Asked
          // biome-ignore lint/suspicious/noArrayIndexKey: a card's questions never change
          key={index}
          question={question}
          reply={replies[index] ?? BLANK}
          onChange={(reply) => setReplies(replies.with(index, reply))}
        />
      ))}
    </CardForm>
  )
}

function Asked({
  question,
  reply,
  onChange,
}: {
  question: Question
  reply: Reply
  onChange(reply: Reply): void
}) {
  const t = useStrings()
  const name = useId()
  const { multiple, options } = question
  function pick(label: string, on: boolean) {
    const others = multiple ? reply.chosen.filter((chosen) => chosen !== label) : []
    onChange({ ...reply, chosen: on ? [...others, label] : others })
  }
  const hint = options.length ? t.other : t.yourAnswer
  return (
    <fieldset className="wrap-anywhere grid min-w-0 gap-1.5">
      <legend className="mb-2 text-base">{question.question}</legend>
      {options.map(({ label, description }) => (
        <Choice
          key={label}
          group={multiple ? undefined : name}
          checked={reply.chosen.includes(label)}
          onChange={(on) => pick(label, on)}
        >
          <span>
            {label}
            {description && <span className="block text-muted text-xs">{description}</span>}
          </span>
        </Choice>
      ))}
      <Input
        aria-label={hint}
        placeholder={hint}
        value={reply.text}
        onChange={(event) =>
          onChange({ ...reply, chosen: multiple ? reply.chosen : [], text: event.target.value })
        }
      />
    </fieldset>
  )
}

function Answered({ part }: { part: ToolPart }) {
  const t = useStrings()
  const said = (reply: Reply) =>
    reply.kind === 'answer'
      ? [...reply.chosen, reply.text].filter(Boolean).join(', ')
      : t.replyKinds[reply.kind]
  return (
    <div className="wrap-anywhere grid gap-2 rounded-xl border px-3 py-2.5">
      {part.replies.map((reply, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a card's questions never change
        <dl key={index}>
          <dt className="text-muted">{part.questions[index]?.question}</dt>
          <dd className="font-medium">{said(reply)}</dd>
        </dl>
      ))}
      {part.by && <p className="text-faint text-xs">{t.answeredBy(part.by.name)}</p>}
    </div>
  )
}
