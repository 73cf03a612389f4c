import { Copy, Ellipsis, Link2, type LucideIcon, TextSelect } from 'lucide-react'
import { linkTo } from '../../app/place'
import { useCommon } from '../../i18n/common'
import { useLive } from '../../sync/live'
import { IconButton } from '../../ui/Button'
import { CopyButton, copyText } from '../../ui/CopyButton'
import { selectText } from '../../ui/longPress'
import { Menu, MenuItem, MenuLabel } from '../../ui/Menu'
import { touch } from '../../ui/media'
import { toast } from '../../ui/toast'
import { useScope } from '../context'
import { messageText } from '../text'
import { useStrings } from './strings'
import type { Row } from './thread'

interface Action {
  icon: LucideIcon
  label: string
  disabled?: boolean
  run(): void
}

interface Props {
  row: Row
  /** What a mouse finds by pointing at the message. It heads the menu. */
  note?: string
  actions: (Action | false)[]
}

/** A row of buttons. On a touch screen it is a menu, which a long press on the message also opens. */
export function MessageActions({ row, note, actions }: Props) {
  const t = useStrings()
  const common = useCommon()
  const { project, chat } = useScope()
  const { id, role, status } = row.message
  const text = () => messageText(row.doc, row.parts)
  const copy = (what: string, done: string) => copyText(what).then(() => toast(done))
  const settled = status !== 'queued'
  const link: Action = {
    icon: Link2,
    label: t.copyLink,
    run: () => copy(linkTo({ project, chat, message: { id, page: row.page } }), t.linkCopied),
  }
  const offered = [settled && link, ...actions].filter((action) => !!action)
  const copyButton = settled && <CopyButton label={t.copyMessage} text={text} />

  function select() {
    const article = document.getElementById(id)
    if (article) selectText(article, article.querySelector('[data-words]') ?? article)
  }
  if (!useLive(touch)) {
    return (
      <>
        {copyButton}
        {offered.map(({ run, ...action }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a button whose label changes keeps the focus
          <IconButton key={index} size="sm" {...action} onClick={run} />
        ))}
      </>
    )
  }
  return (
    <>
      {role === 'assistant' && copyButton}
      <Menu
        pressOn="article"
        align={role === 'user' ? 'end' : 'start'}
        trigger={<IconButton size="sm" icon={Ellipsis} label={t.messageActions} />}
      >
        {note && <MenuLabel>{note}</MenuLabel>}
        <MenuItem icon={Copy} onSelect={() => copy(text(), common.copied)}>
          {t.copyMessage}
        </MenuItem>
        <MenuItem icon={TextSelect} onSelect={select}>
          {t.selectText}
        </MenuItem>
        {offered.map(({ run, label, ...action }) => (
          <MenuItem key={label} {...action} onSelect={run}>
            {label}
          </MenuItem>
        ))}
      </Menu>
    </>
  )
}
