import { newId } from '@plait/sync'
import { type FormEvent, useState } from 'react'
import type { Schedule } from '../api.generated'
import { useCommon } from '../i18n/common'
import { useSession } from '../sync/account'
import { useSend } from '../sync/commands'
import { useChats } from '../sync/indexes'
import { Dialog, FormActions } from '../ui/Dialog'
import { Field, Input, Select, Textarea } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { Segments } from '../ui/Segments'
import { clockAt, ruleOf, timesOf } from './rule'
import { useStrings } from './strings'
import { TimingFields, usePreview } from './TimingFields'
import { useWords } from './words'
import { deviceZone } from './zone'

const MAX_PROMPT = 10_000
const CHATS_OFFERED = 100

interface Props {
  project: string
  /** Without one, it makes one. */
  schedule?: Schedule
  onClose(): void
}

export function ScheduleDialog({ project, schedule, onClose }: Props) {
  const t = useStrings()
  const common = useCommon()
  const words = useWords()
  const send = useSend()
  const me = useSession().person.id
  const chats = useChats(project)
    .filter(({ parent }) => !parent)
    .filter(({ id, archived }, index) => id === schedule?.chat || (!archived && index < CHATS_OFFERED))
  const [kind, setKind] = useState(schedule?.kind ?? 'task')
  const [title, setTitle] = useState(schedule?.title ?? '')
  const [prompt, setPrompt] = useState(schedule?.prompt ?? '')
  const [chat, setChat] = useState(chats.find(({ id }) => id === schedule?.chat)?.id ?? '')
  const [first] = useState(() =>
    ruleOf(schedule?.timing ?? { at: null, cron: null, zone: deviceZone() }, Date.now() / 1000),
  )
  const [rule, setRule] = useState(first)
  const preview = usePreview(kind === 'webhook' ? undefined : rule)

  // The form drops a moment's seconds, so one that was not touched goes back exactly, and does not fire again.
  const kept = JSON.stringify(timesOf(rule)) === JSON.stringify(timesOf(first)) && schedule?.timing?.at
  const chosen = kept
    ? { at: new Date(Math.round(kept * 1000)).toISOString(), zone: rule.zone }
    : timesOf(rule)
  const times = kind === 'webhook' ? {} : chosen
  const now = clockAt(Date.now() / 1000, rule.zone)
  const passed = !kept && rule.repeat === 'once' && chosen && rule.date + rule.time <= now.date + now.time
  const problem = kind !== 'webhook' && (passed ? t.passed : preview.problem)

  function submit(event: FormEvent) {
    event.preventDefault()
    const described = { chat_id: chat || newId(), title, prompt, ...times }
    if (!chat) send({ type: 'chat.create', chat_id: described.chat_id, project_id: project })
    send(
      schedule
        ? { type: 'schedule.configure', schedule_id: schedule.id, ...described }
        : { type: 'schedule.create', schedule_id: newId(), kind, ...described },
    )
    onClose()
  }
  return (
    <Dialog title={schedule ? t.change : t.add} onClose={onClose}>
      <form className="grid grid-cols-1 gap-3" onSubmit={submit}>
        {!schedule && (
          <Segments<Schedule['kind']> label={t.kind} options={t.kinds} value={kind} onChange={setKind} />
        )}
        {schedule && schedule.owner.id !== me && <Notice>{t.takesOver(schedule.owner.name)}</Notice>}
        <Field label={t.prompts[kind]} hint={t.hints[kind]}>
          <Textarea
            dir="auto"
            className="max-h-48 min-h-16"
            value={prompt}
            maxLength={MAX_PROMPT}
            onChange={(event) => setPrompt(event.target.value)}
          />
        </Field>
        <div className="grid gap-3 sm:grid-cols-2 *:min-w-0 *:grid-cols-1">
          <Field label={t.title}>
            <Input
              value={title}
              maxLength={80}
              placeholder={t.optional}
              onChange={(event) => setTitle(event.target.value)}
            />
          </Field>
          <Field label={t.chat}>
            <Select value={chat} onChange={(event) => setChat(event.target.value)}>
              <option value="">{t.newChat}</option>
              {chats.map(({ id, title }) => (
                <option key={id} value={id}>
                  {title || t.untitled}
                </option>
              ))}
            </Select>
          </Field>
        </div>
        {kind !== 'webhook' && (
          <>
            <TimingFields rule={rule} onChange={setRule} />
            <p role="status" className={`min-h-8 text-xs ${problem ? 'text-danger' : 'text-muted'}`}>
              {problem || (!!preview.times?.length && t.next(preview.times.map(words.moment).join('; ')))}
            </p>
          </>
        )}
        <FormActions disabled={!prompt.trim() || !times || !!problem} onClose={onClose}>
          {schedule ? common.save : common.create}
        </FormActions>
      </form>
    </Dialog>
  )
}
