import { CalendarClock, Ellipsis, Globe, Link, Link2Off, RefreshCw, Users } from 'lucide-react'
import { useState } from 'react'
import { useCommon } from '../i18n/common'
import { useFormat } from '../i18n/format'
import { useDevice, useOutbox, useStatus } from '../sync/account'
import { useSend } from '../sync/commands'
import { serverOrigin } from '../sync/server'
import { IconButton } from '../ui/Button'
import { copyText } from '../ui/CopyButton'
import { Confirm, Dialog, FormActions } from '../ui/Dialog'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { toast } from '../ui/toast'
import { Fields, settled, termsOf } from './Fields'
import { PublishDialog } from './PublishDialog'
import { useStrings } from './strings'
import { type Board, membersPath } from './useBoards'
import { useLink } from './useLink'

export function BoardRow({ project, board, edit }: { project: string; board: Board; edit: boolean }) {
  const t = useStrings()
  const format = useFormat()
  const send = useSend()
  const online = useStatus().link === 'online'
  const [dialog, setDialog] = useState<'again' | 'settings' | 'revoke'>()
  const close = () => setDialog(undefined)
  const waiting = useOutbox().findLast(
    ({ command, done }) => !done && 'board_id' in command && command.board_id === board.id,
  )?.command.type
  const now = useDevice().now()
  const expired = board.expires !== null && board.expires < now
  const warning = waiting ? (waiting === 'board.revoke' ? t.revoking : t.waiting) : expired && t.expired
  const Icon = board.audience === 'link' ? Globe : Users
  const facts = [
    t.audiences[board.audience],
    t.count(board.files),
    t.by(board.publisher, format.moment(board.published)),
  ]
  return (
    <li className="flex items-center gap-1 py-3 pr-2 pl-4">
      <span className="mr-2 grid size-9 shrink-0 place-items-center rounded-lg bg-sunken text-muted max-sm:hidden">
        <Icon aria-hidden />
      </span>
      <div className="min-w-0 flex-1">
        <a
          href={expired ? undefined : serverOrigin() + membersPath(board)}
          target="_blank"
          rel="noreferrer"
          className="break-words font-medium underline-offset-2 [&[href]]:hover:underline"
        >
          {board.name}
        </a>
        <p className="text-faint text-xs">{facts.join(' · ')}</p>
        {warning ? (
          <p className="text-warning text-xs">{warning}</p>
        ) : (
          board.expires && <p className="text-faint text-xs">{t.expires(format.moment(board.expires))}</p>
        )}
      </div>
      {expired ? null : edit && board.audience === 'link' ? (
        <CopyOpenLink key={`${online} ${board.published}`} board={board} />
      ) : (
        <CopyLink address={serverOrigin() + membersPath(board)} />
      )}
      {edit && (
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label={t.more(board.name)} />}>
          <MenuItem icon={RefreshCw} onSelect={() => setDialog('again')}>
            {t.again}
          </MenuItem>
          <MenuItem icon={CalendarClock} onSelect={() => setDialog('settings')}>
            {t.settings}
          </MenuItem>
          <MenuSeparator />
          <MenuItem icon={Link2Off} danger onSelect={() => setDialog('revoke')}>
            {t.revoke}
          </MenuItem>
        </Menu>
      )}
      {dialog === 'again' && (
        <PublishDialog projectId={project} boardId={board.id} fileIds={[]} onClose={close} />
      )}
      {dialog === 'settings' && <SettingsDialog board={board} onClose={close} />}
      {dialog === 'revoke' && (
        <Confirm
          title={t.revokeTitle(board.name)}
          description={t.revokeText}
          action={t.revoke}
          onClose={close}
          onConfirm={() => send({ type: 'board.revoke', board_id: board.id })}
        />
      )}
    </li>
  )
}

function CopyOpenLink({ board }: { board: Board }) {
  return <CopyLink address={useLink(board.id).value} />
}

function CopyLink({ address }: { address?: string }) {
  const t = useStrings()
  const common = useCommon()
  return (
    <IconButton
      icon={Link}
      label={t.copyLink}
      disabled={!address}
      onClick={() => address && copyText(address).then(() => toast(common.copied))}
    />
  )
}

function SettingsDialog({ board, onClose }: { board: Board; onClose(): void }) {
  const t = useStrings()
  const common = useCommon()
  const send = useSend()
  const device = useDevice()
  const [terms, setTerms] = useState(termsOf(board))
  return (
    <Dialog title={t.settings} onClose={onClose}>
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          send({ type: 'board.configure', board_id: board.id, ...settled(terms, board, device.now()) })
          onClose()
        }}
      >
        <Fields terms={terms} board={board} now={device.now()} onChange={setTerms} />
        <FormActions disabled={!terms.name.trim()} onClose={onClose}>
          {common.save}
        </FormActions>
      </form>
    </Dialog>
  )
}
