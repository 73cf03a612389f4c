import { newId, type Returned, type Upload, writeMaps } from '@plait/sync'
import { Paperclip } from 'lucide-react'
import { useEffect, useState } from 'react'
import { begunDrafts, noteDraft } from '../chat/composer/begun'
import { appendText, putInDraft, useUploads } from '../files/useUploads'
import { reasonOf } from '../i18n/refusals'
import { useAccount, useDevice, useSession } from '../sync/account'
import { type Command, draftDoc, send, uploadsOf } from '../sync/commands'
import { useMemberships } from '../sync/indexes'
import { useLive } from '../sync/live'
import { useReplica } from '../sync/replica'
import { Button } from '../ui/Button'
import { CopyButton } from '../ui/CopyButton'
import { Confirm } from '../ui/Dialog'
import { Notice } from '../ui/Notice'
import { go, openFile } from './place'
import { useStrings } from './strings'

type Item = Returned<Command>

/** What the person typed, if anything. */
function typedText(item: Item): string {
  if ('doc' in item) return item.text
  const { command } = item
  if ('replies' in command)
    return command.replies
      .flatMap((reply) => [...reply.chosen, reply.text])
      .join('\n')
      .trim()
  if ('prompt' in command) return command.prompt
  return ('instructions' in command ? command.instructions : 'text' in command && command.text) || ''
}

/** A read mark is sent without the person's doing, so its refusal is no news to them. */
const isReadMark = (item: Item) => 'command' in item && item.command.type === 'chat.read'

/** Work that the server refused. It stays here until its author decides what becomes of it. */
export function ReturnedWork({ project }: { project: string }) {
  const device = useDevice()
  const returned = useLive(device.returned)
  const uploads = useUploads()
  const projects = useMemberships()
  const drafts = [...new Set([...useLive(begunDrafts), ...uploads.flatMap(({ place }) => place ?? [])])]
  const own = draftDoc(useSession().person.id, '')
  useEffect(() => {
    for (const item of returned.filter(isReadMark)) void device.dismiss(item.id)
  }, [returned, device])
  return (
    <>
      {returned.map(
        (item) =>
          isReadMark(item) || (
            <ReturnedItem
              key={item.id}
              item={item}
              files={uploads.filter(({ id }) => 'command' in item && uploadsOf(item.command).includes(id))}
              project={project}
              dismiss={() => device.dismiss(item.id)}
            />
          ),
      )}
      {drafts.map(
        (doc) =>
          doc.startsWith(own) &&
          !projects.has(doc.slice(own.length)) && (
            <StrandedDraft key={doc} doc={doc} chat={doc.slice(own.length)} project={project} />
          ),
      )}
    </>
  )
}

/** Hands back a draft once its chat turns out to be gone. */
function StrandedDraft({ doc, chat, project }: { doc: string; chat: string; project: string }) {
  const t = useStrings()
  const problem = useReplica(`chat:${chat}`).state?.problem
  const content = useReplica(problem && !problem.retry ? doc : null).state?.doc.getText('content')
  const device = useDevice()
  const files = useUploads().filter(({ place }) => place === doc)
  if (!problem || !content || !(content.length || files.length)) return null
  const item = { id: doc, doc, text: content.toString(), at: 0, problem: { ...problem, message: t.chatGone } }
  const dismiss = () => {
    content.delete(0, content.length)
    for (const { id } of files) device.cancel(id)
    noteDraft(doc, false)
  }
  return <ReturnedItem item={item} files={files} project={project} dismiss={dismiss} />
}

interface ItemProps {
  item: Item
  files: Upload[]
  project: string
  dismiss(): void
}

function ReturnedItem({ item, files, project, dismiss }: ItemProps) {
  const t = useStrings()
  const account = useAccount()
  const { device, session } = account
  const [discarding, setDiscarding] = useState(false)
  const text = typedText(item)
  const command = 'command' in item ? item.command : undefined
  const isFile = 'doc' in item && item.doc.startsWith('file:')
  const isUpload = !!command && 'upload_id' in command
  const maps = 'doc' in item ? item.maps : undefined
  const recoverable = !!text || !!maps || files.length > 0

  function putBack() {
    // The private project is the one place where a person can always write.
    const reachable = !['not_found', 'forbidden'].includes(item.problem.code)
    const chat = reachable && command && 'chat_id' in command ? command.chat_id : undefined
    // It comes first, as it drops the files that are then added again under their ids.
    dismiss()
    if (isFile) {
      const file_id = newId()
      const path = maps ? t.recoveredPath.replace('.md', '') : t.recoveredPath
      send(account, {
        type: 'file.create',
        file_id,
        project_id: session.project,
        path,
        kind: maps ? 'table' : 'text',
      })
      if (maps) {
        const replica = device.open(`file:${file_id}`)
        writeMaps(replica.state.get().doc, maps)
        replica.release()
      } else appendText(device, `file:${file_id}`, text)
      openFile(session.project, file_id)
    } else {
      putInDraft(account, draftDoc(session.person.id, chat ?? session.project), text, files)
      go(chat ? { project, chat } : { project: session.project })
    }
  }

  const what = isFile
    ? t.fileRefused
    : isUpload
      ? t.uploadRefused
      : !command
        ? t.draftRefused
        : recoverable
          ? t.messageRefused
          : t.actionRefused
  const name =
    command &&
    ('title' in command
      ? command.title
      : 'path' in command
        ? command.path
        : 'name' in command && command.name)
  return (
    <Notice
      tone="danger"
      actions={
        <>
          {text && <CopyButton text={text} />}
          {recoverable && (
            <Button size="sm" variant="primary" onClick={putBack}>
              {isFile ? t.keepAsFile : isUpload ? t.attachInstead : t.putBack}
            </Button>
          )}
          <Button size="sm" onClick={recoverable ? () => setDiscarding(true) : dismiss}>
            {recoverable ? t.discard : t.dismiss}
          </Button>
        </>
      }
    >
      <strong className="font-medium">{what}</strong> {reasonOf(item.problem)}
      {(text || (name && !isUpload)) && (
        <q className="mt-0.5 line-clamp-2 text-muted">{text.slice(0, 400) || name}</q>
      )}
      {files.length > 0 && (
        <p className="mt-0.5 flex items-center gap-1.5 text-muted">
          <Paperclip aria-hidden className="size-3.5" />
          <span className="truncate">{files.map((file) => file.name).join(', ')}</span>
        </p>
      )}
      {discarding && (
        <Confirm
          title={text ? t.discardTitle : t.discardFilesTitle}
          description={text ? t.discardText : t.discardFilesText}
          action={t.discard}
          onClose={() => setDiscarding(false)}
          onConfirm={dismiss}
        />
      )}
    </Notice>
  )
}
