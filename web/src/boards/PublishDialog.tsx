import { newId } from '@plait/sync'
import { Folder, X } from 'lucide-react'
import { useState } from 'react'
import { fileIcon } from '../files/content'
import type { File } from '../files/expected'
import { isWithin, nameOf } from '../files/paths'
import { useCommon } from '../i18n/common'
import { reasonOf } from '../i18n/refusals'
import { useAccount, useOutbox, useStatus } from '../sync/account'
import { send } from '../sync/commands'
import { useTree } from '../sync/indexes'
import { useLive } from '../sync/live'
import { Button, IconButton } from '../ui/Button'
import { Dialog, DialogActions } from '../ui/Dialog'
import { Field, Select } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { Fields, settled, type Terms, termsOf } from './Fields'
import { Published } from './Published'
import { useStrings } from './strings'
import { type Board, useBoards } from './useBoards'

interface Props {
  projectId: string
  /** Files and folders. They join those that the chosen board already has. */
  fileIds: string[]
  /** The board to start with. Otherwise it is one that already has these files, or a new one. */
  boardId?: string
  onClose(): void
}

export function PublishDialog({ projectId, fileIds, boardId, onClose }: Props) {
  const t = useStrings()
  const common = useCommon()
  const account = useAccount()
  const { device } = account
  const online = useStatus().link === 'online'
  const boards = useBoards(projectId)
  const tree = useTree(projectId)
  const pathOf = (id = '') => tree.get(id)?.path ?? ''

  const [fresh] = useState(newId)
  const [chosen, setChosen] = useState(boardId)
  const [edited, setEdited] = useState<Terms>()
  const [leftOut, setLeftOut] = useState<string[]>([])
  const isUnder = (id: string, sources: string[]) =>
    sources.some((source) => tree.has(source) && isWithin(pathOf(id), pathOf(source)))
  const board = boards.find(({ id, sources }) =>
    chosen ? id === chosen : fileIds.every((file) => isUnder(file, sources)),
  )
  const terms = edited ?? firstTerms(board, nameOf(pathOf(fileIds[0])), device.now())
  const isWanted = (id: string) => tree.get(id)?.trashed === false && !leftOut.includes(id)
  const held = board?.sources.filter(isWanted) ?? []
  const added = fileIds.filter((id) => isWanted(id) && !isUnder(id, held))
  const sources = [...added, ...held].flatMap((id) => tree.get(id) ?? [])

  const [sent, setSent] = useState<string>()
  const pending = useOutbox().some(({ id, done }) => id === sent && !done)
  const refused = useLive(device.returned).find(({ id }) => id === sent)
  if (sent && !pending && !refused && board) return <Published board={board} onClose={onClose} />
  const busy = !!sent && !refused

  function publish() {
    if (refused) void device.dismiss(refused.id)
    const board_id = board?.id ?? fresh
    const file_ids = sources.map(({ id }) => id)
    const fields = settled(terms, board, device.now())
    setChosen(board_id)
    const reads = [...tree.values()].filter(({ id, trashed }) => !trashed && isUnder(id, file_ids))
    const command = { type: 'board.publish', board_id, project_id: projectId, file_ids, ...fields } as const
    setSent(
      send(
        account,
        command,
        undefined,
        reads.map(({ id }) => id),
      ),
    )
  }

  return (
    <Dialog title={board ? t.again : t.publish} description={t.publishText} onClose={onClose}>
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          publish()
        }}
      >
        <fieldset disabled={busy} className="grid min-w-0 grid-cols-1 gap-4">
          {boards.length > 0 && !boardId && (
            <Field label={t.board}>
              <Select
                value={board?.id ?? fresh}
                onChange={(event) => {
                  setChosen(event.target.value)
                  setEdited(undefined)
                  setLeftOut([])
                }}
              >
                <option value={fresh}>{t.newBoard}</option>
                {boards.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </Select>
            </Field>
          )}
          <Fields terms={terms} board={board} now={device.now()} onChange={setEdited} />
          <Sources sources={sources} onLeaveOut={(id) => setLeftOut([...leftOut, id])} />
        </fieldset>
        {refused && <Notice tone="danger">{reasonOf(refused.problem)}</Notice>}
        {busy && !online && <Notice>{t.queued}</Notice>}
        <div className="sticky -bottom-5 -mt-2 -mb-5 bg-raised pt-2 pb-5">
          <DialogActions>
            <Button onClick={onClose}>{busy ? common.close : common.cancel}</Button>
            <Button
              type="submit"
              variant="primary"
              busy={busy}
              disabled={!terms.name.trim() || !sources.length}
            >
              {t.publish}
            </Button>
          </DialogActions>
        </div>
      </form>
    </Dialog>
  )
}

function firstTerms(board: Board | undefined, fileName: string, now: number): Terms {
  if (!board) return { name: fileName.replace(/(.)\.\w+$/, '$1'), audience: 'project', expiry: 'never' }
  // A board that has expired would be published for nobody.
  return { ...termsOf(board), ...((board.expires ?? now) < now && { expiry: '7' }) }
}

function Sources(props: { sources: File[]; onLeaveOut(id: string): void }) {
  const t = useStrings()
  if (!props.sources.length) return <Notice tone="warning">{t.noFiles}</Notice>
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <span className="font-medium">{t.files}</span>
      <ul aria-label={t.files} className="max-h-36 overflow-y-auto rounded-lg bg-hover py-0.5 pr-1 pl-3">
        {props.sources.map(({ id, path, kind }) => {
          const Icon = kind === 'folder' ? Folder : fileIcon(path, kind)
          return (
            <li key={id} title={path} className="flex min-h-8 items-center gap-2">
              <Icon aria-hidden className="text-faint" />
              <span className="flex-1 truncate">{nameOf(path)}</span>
              {props.sources.length > 1 && (
                <IconButton
                  size="sm"
                  icon={X}
                  label={t.leaveOut(path)}
                  onClick={() => props.onLeaveOut(id)}
                />
              )}
            </li>
          )
        })}
      </ul>
      <p className="text-faint text-xs">{t.filesHint}</p>
    </div>
  )
}
