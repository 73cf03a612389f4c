import { newId, type Returned } from '@plait/sync'
import { useEffect, useState } from 'react'
import { begunDrafts, noteDraft } from '../chat/composer/begun'
import { useAccount, useDevice, useSession } from '../sync/account'
import { type Command, draftDoc, send } from '../sync/commands'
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
  return 'text' in command ? command.text : ''
}

/** A read mark is sent without the person's doing, so its refusal is no news to them. */
const isReadMark = (item: Item) => 'command' in item && item.command.type === 'chat.read'

/** Work that the server refused. It stays here until its author decides what becomes of it. */
export function ReturnedWork({ project }: { project: string }) {
  const device = useDevice()
  const returned = useLive(device.returned)
  const drafts = useLive(begunDrafts)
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
              project={project}
              dismiss={() => device.dismiss(item.id)}
            />
          ),
      )}
      {drafts.map(
        (doc) =>
          doc.startsWith(own) && (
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
  if (!problem || !content?.length) return null
  const item = { id: doc, doc, text: content.toString(), at: 0, problem: { ...problem, message: t.chatGone } }
  const dismiss = () => {
    content.delete(0, content.length)
    noteDraft(doc, false)
  }
  return <ReturnedItem item={item} project={project} dismiss={dismiss} />
}

function ReturnedItem({ item, project, dismiss }: { item: Item; project: string; dismiss(): void }) {
  const t = useStrings()
  const account = useAccount()
  const { device, session } = account
  const [discarding, setDiscarding] = useState(false)
  const text = typedText(item)
  const command = 'command' in item ? item.command : undefined
  const isFile = 'doc' in item && item.doc.startsWith('file:')

  function append(doc: string) {
    const replica = device.open(doc)
    const content = replica.state.get().doc.getText('content')
    content.insert(content.length, (content.length ? '\n\n' : '') + text)
    replica.release()
  }

  function putBack() {
    // The private project is the one place where a person can always write.
    const reachable = !['not_found', 'forbidden'].includes(item.problem.code)
    const chat = reachable && command && 'chat_id' in command ? command.chat_id : undefined
    if (isFile) {
      const file_id = newId()
      send(account, { type: 'file.create', file_id, project_id: session.project, path: t.recoveredPath })
      append(`file:${file_id}`)
      openFile(session.project, file_id)
    } else {
      append(draftDoc(session.person.id, chat ?? session.project))
      go(chat ? { project, chat } : { project: session.project })
    }
    dismiss()
  }

  const what = isFile ? t.fileRefused : !command ? t.draftRefused : text ? t.messageRefused : t.actionRefused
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
          {text && (
            <Button size="sm" variant="primary" onClick={putBack}>
              {isFile ? t.keepAsFile : t.putBack}
            </Button>
          )}
          <Button size="sm" onClick={text ? () => setDiscarding(true) : dismiss}>
            {text ? t.discard : t.dismiss}
          </Button>
        </>
      }
    >
      <strong className="font-medium">{what}</strong> {item.problem.message}
      {(text || name) && <q className="mt-0.5 line-clamp-2 text-muted">{text.slice(0, 400) || name}</q>}
      {discarding && (
        <Confirm
          title={t.discardTitle}
          description={t.discardText}
          action={t.discard}
          onClose={() => setDiscarding(false)}
          onConfirm={dismiss}
        />
      )}
    </Notice>
  )
}
