import { newId } from '@plait/sync'
import { useMemo, useState } from 'react'
import { VList } from 'virtua'
import { useRequest } from '../accounts/useRequest'
import type { MovePreview, MovingFile, Passage } from '../api.generated'
import { linkTo } from '../app/place'
import { useFormat } from '../i18n/format'
import { Fetching } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { useSession } from '../sync/account'
import { api } from '../sync/api'
import { useMemberships, useProject } from '../sync/indexes'
import { Dialog, FormActions } from '../ui/Dialog'
import { Field, Select } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { toast } from '../ui/toast'
import { useStrings } from './strings'

interface Props {
  project: string
  chat: string
  onClose(): void
}

export function MoveDialog(props: Props) {
  const t = useStrings()
  const targets = [...useMemberships()]
    .filter(([id, { role }]) => id !== props.project && role !== 'viewer')
    .map(([id]) => id)
  const [chosen, choose] = useState<string>()
  const to = chosen ?? targets[0]
  return (
    <Dialog wide={!!to} title={t.moveTitle} description={!to && t.nowhere} onClose={props.onClose}>
      {to && (
        <>
          <Field label={t.to}>
            <Select value={to} onChange={(event) => choose(event.target.value)}>
              {targets.map((id) => (
                <ProjectOption key={id} id={id} />
              ))}
            </Select>
          </Field>
          <Move key={to} {...props} to={to} />
        </>
      )}
    </Dialog>
  )
}

function ProjectOption({ id }: { id: string }) {
  return <option value={id}>{useProject(id)?.name ?? '…'}</option>
}

function Move({ project, chat, to, onClose }: Props & { to: string }) {
  const t = useStrings()
  const own = useSession().project
  const name = useProject(to)?.name ?? ''
  const fetched = useFetched<MovePreview>(`/api/chats/${chat}/move?to=${to}`)
  const preview = fetched.value
  const { busy, error, run } = useRequest()
  const [choice, setChoice] = useState<boolean>()
  const [id] = useState(newId)
  const bare = to !== own && (choice ?? !!preview?.has_memory)
  const passages = useMemo(
    () =>
      (preview?.passages ?? [])
        .filter(({ kind }) => !bare || kind === 'message')
        .sort((a, b) => Number(b.quotes_memory) - Number(a.quotes_memory)),
    [preview, bare],
  )
  if (!preview || fetched.error) return <Fetching {...fetched} />

  // It is not queued: what was shown must be what is shared, so the answer is needed now.
  async function move(seen: string) {
    const command = { id, type: 'chat.move', chat_id: chat, project_id: to, seen, keep_workings: !bare }
    await api('POST', '/api/commands', command).catch((refusal) => {
      if (refusal.status === 409) void fetched.reload()
      throw refusal
    })
    onClose()
    toast(t.moved(name))
  }

  const quoting = [...passages, ...preview.files].filter((it) => it.quotes_memory).length
  return (
    <form
      className="grid grid-cols-1 gap-4"
      onSubmit={(event) => {
        event.preventDefault()
        void run(() => move(preview.seen))
      }}
    >
      <p>
        {to === own ? t.onlyYou : t.readers(preview.readers)} {project !== own && t.leaves}
      </p>
      {to !== own && preview.passages.some(({ kind }) => kind !== 'message') && (
        <label className="flex gap-2.5">
          <input
            type="checkbox"
            className="mt-0.5 size-4 shrink-0 accent-accent"
            checked={bare}
            onChange={(event) => setChoice(event.target.checked)}
          />
          <span>
            {t.withoutWorkings}
            <span className="block text-faint text-xs">
              {preview.has_memory ? t.mayHoldMemory : t.withoutWorkingsHint}
            </span>
          </span>
        </label>
      )}
      {quoting > 0 && <Notice tone="warning">{t.quoting(quoting)}</Notice>}
      <Passages title={preview.title} passages={passages} />
      {preview.files.length > 0 && <Files project={project} files={preview.files} />}
      {preview.staying.length > 0 && (
        <p className="wrap-anywhere text-faint text-xs">{t.staying(preview.staying)}</p>
      )}
      {error && <Notice tone="danger">{error.message}</Notice>}
      <FormActions busy={busy} onClose={onClose}>
        {t.move}
      </FormActions>
    </form>
  )
}

function Quotes() {
  const t = useStrings()
  return <span className="shrink-0 font-medium text-warning text-xs">{t.quotesMemory}</span>
}

function Passages({ title, passages }: { title: string; passages: Passage[] }) {
  const t = useStrings()
  if (!passages.length) return <p className="text-muted">{t.nothingSaid}</p>
  return (
    <section aria-label={t.passages} className="grid grid-cols-1 gap-1.5">
      <h3 className="wrap-anywhere font-medium">
        {t.passages}: <bdi>{title}</bdi>
      </h3>
      <div className="h-[24dvh] min-h-40 overflow-hidden rounded-xl border bg-sunken">
        <VList data={passages} tabIndex={0} className="px-3 -outline-offset-2">
          {({ kind, author, text, quotes_memory }, index) => (
            <div key={index} className="py-2">
              <p className="flex flex-wrap gap-x-2 text-faint text-xs">
                <bdi className="font-medium">{author}</bdi>
                {t.kinds[kind]}
                {quotes_memory && <Quotes />}
              </p>
              <p dir="auto" className="wrap-anywhere whitespace-pre-wrap">
                {text}
              </p>
            </div>
          )}
        </VList>
      </div>
    </section>
  )
}

function Files({ project, files }: { project: string; files: MovingFile[] }) {
  const t = useStrings()
  const format = useFormat()
  const sorted = files.toSorted((a, b) => Number(b.quotes_memory) - Number(a.quotes_memory))
  return (
    <section className="grid grid-cols-1 gap-1.5">
      <h3 className="font-medium">{t.going(files.length)}</h3>
      <ul className="max-h-32 overflow-y-auto">
        {sorted.map(({ id, path, size, quotes_memory }) => (
          <li key={id} className="flex items-baseline gap-2 py-0.5">
            <a
              href={linkTo({ project, file: id, alone: true })}
              target="_blank"
              rel="noreferrer"
              className="truncate text-accent hover:underline"
            >
              {path}
            </a>
            <span className="shrink-0 text-faint text-xs">{format.bytes(size)}</span>
            {quotes_memory && <Quotes />}
          </li>
        ))}
      </ul>
    </section>
  )
}
