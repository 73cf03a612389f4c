import { Diff, FileClock, FilePen, FilePlus, FileSymlink, FileX, Globe, Undo2 } from 'lucide-react'
import { useState } from 'react'
import type { Change } from '../../api.generated'
import { contentUrl, isImage } from '../../files/content'
import { Picture } from '../../files/Picture'
import { nameOf, parentOf } from '../../files/paths'
import { useShownPath } from '../../i18n/folders'
import { linkedFile } from '../../markdown/targets'
import { useSend } from '../../sync/commands'
import { useTree } from '../../sync/indexes'
import { Button, IconButton } from '../../ui/Button'
import { cx } from '../../ui/cx'
import { deferred } from '../../ui/deferred'
import { useToolTitle } from '../cards/titles'
import { useAwaited, useScope } from '../context'
import { messageText } from '../text'
import { useStrings } from './strings'
import type { Row } from './thread'

const TurnDiff = deferred(async () => (await import('../../canvas/TurnDiff')).default)

/** A longer list is cut short until the reader asks for all of it. */
const PREVIEW = 6

const IMAGE = /!\[[^\]]*]\(<?((?<=<)[^>]+|[^\s)]+)/g

const ICONS = {
  created: FilePlus,
  edited: FilePen,
  deleted: FileX,
  moved: FileSymlink,
  restored: FileClock,
  outside: Globe,
}

/** Reverting a turn's change to one file or, with none, to all. */
function useRevert(message_id: string, file_id: string | null) {
  const { chat } = useScope()
  const send = useSend()
  const awaited = useAwaited(
    (sent) =>
      sent.type === 'turn.revert' &&
      sent.message_id === message_id &&
      [null, file_id].includes(sent.file_id ?? null),
  )
  return { awaited, run: () => send({ type: 'turn.revert', chat_id: chat, message_id, file_id }) }
}

/** What a turn did, with the images that it made. */
export function Changes({ row }: { row: Row }) {
  const t = useStrings()
  const { canEdit, files, folder } = useScope()
  const { id, changes } = row.message
  const revert = useRevert(id, null)
  const [whole, setWhole] = useState(false)
  const shown = whole ? changes : changes.slice(0, PREVIEW)
  const text = messageText(row.doc, row.parts)
  const embedded = [...text.matchAll(IMAGE)].map(([, address = '']) => linkedFile(address, files, folder)?.id)
  const images = changes.filter(
    ({ action, name, file, versions, reverted }) =>
      isImage(name) && versions.length && action !== 'deleted' && !reverted && !embedded.includes(file ?? ''),
  )
  return (
    <>
      {images.length > 0 && (
        <div className="mt-3 flex flex-wrap gap-2">
          {images.slice(0, shown.length).map((change) => (
            <Made key={change.file} change={change} alone={images.length === 1} />
          ))}
        </div>
      )}
      <div className="mt-3 divide-y rounded-xl border bg-raised shadow-card">
        {changes.length > 1 && (
          <div className="flex h-10 touch:h-11 items-center justify-between pr-1.5 pl-3">
            <span className="font-medium text-muted text-xs">{t.changeCount(changes.length)}</span>
            {canEdit && changes.some(({ file, reverted }) => file && !reverted) && (
              <Button size="sm" variant="ghost" icon={Undo2} busy={revert.awaited} onClick={revert.run}>
                {t.revertAll}
              </Button>
            )}
          </div>
        )}
        <ul aria-label={t.changes} className="@container divide-y">
          {shown.map((change, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: the list is written once, and can repeat itself
            <Changed key={index} message={id} change={change} />
          ))}
        </ul>
        {shown.length < changes.length && (
          <button
            type="button"
            className="h-9 w-full px-3 text-left font-medium text-accent text-xs"
            onClick={() => setWhole(true)}
          >
            {t.showAll}
          </button>
        )}
      </div>
    </>
  )
}

function Made({ change: { file, name, versions }, alone }: { change: Change; alone: boolean }) {
  const [broken, setBroken] = useState(false)
  if (!file || broken) return null
  return (
    <Picture
      src={contentUrl(file, { version: versions.at(-1) })}
      name={nameOf(name)}
      onError={() => setBroken(true)}
      className={cx('bg-white object-contain', alone ? 'h-52 md:h-72' : 'h-40')}
    />
  )
}

function Changed({ message, change }: { message: string; change: Change }) {
  const t = useStrings()
  const toolTitle = useToolTitle()
  const { project, chat, canEdit, openFile } = useScope()
  const { action, name, file, was, reverted } = change
  const kind = useTree(project).get(file ?? '')?.kind
  const revert = useRevert(message, file)
  const [comparing, setComparing] = useState(false)
  const Icon = ICONS[action]
  const shown = useShownPath()
  const notes = [t.actions[action], was && was !== name ? t.was(shown(was)) : file && shown(parentOf(name))]
  const comparable = change.versions.length > 0 && kind !== 'blob'
  return (
    <li className="flex items-center pr-1.5">
      <button
        type="button"
        disabled={!file || kind === 'folder'}
        onClick={() => file && openFile(file)}
        className="group/file flex min-w-0 flex-1 items-center gap-2.5 rounded-xl px-3 py-2 text-left -outline-offset-2!"
      >
        <Icon aria-hidden className={cx('size-5', reverted ? 'text-faint' : 'text-accent')} />
        <span className="min-w-0">
          <span
            className={cx(
              'block truncate font-medium group-enabled/file:group-hover/file:underline',
              reverted && 'text-faint',
            )}
          >
            {action === 'outside' ? toolTitle(name) : nameOf(shown(name))}
          </span>
          <span className="block truncate text-faint text-xs">{notes.filter(Boolean).join(' · ')}</span>
        </span>
      </button>
      {comparable && (
        <>
          <Button
            size="sm"
            variant="ghost"
            icon={Diff}
            className="@max-lg:hidden"
            onClick={() => setComparing(true)}
          >
            {t.viewChanges}
          </Button>
          <IconButton
            size="sm"
            icon={Diff}
            label={t.viewChanges}
            className="@lg:hidden"
            onClick={() => setComparing(true)}
          />
        </>
      )}
      {reverted ? (
        <span role="status" className="shrink-0 px-2.5 font-medium text-faint text-xs">
          {t.reverted}
        </span>
      ) : (
        file &&
        canEdit && (
          <Button size="sm" variant="ghost" icon={Undo2} busy={revert.awaited} onClick={revert.run}>
            {t.revert}
          </Button>
        )
      )}
      {comparing && (
        <TurnDiff chatId={chat} messageId={message} change={change} onClose={() => setComparing(false)} />
      )}
    </li>
  )
}
