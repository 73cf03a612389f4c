import { Download, Globe, LoaderCircle } from 'lucide-react'
import { useState } from 'react'
import { nameOf } from '../files/paths'
import { defineStrings } from '../i18n/language'
import { download } from '../markdown/download'
import { type Account, useAccount } from '../sync/account'
import { request } from '../sync/api'
import { type File, useRights } from '../sync/indexes'
import { IconButton } from '../ui/Button'
import { deferred } from '../ui/deferred'
import { Menu, MenuItem, MenuLabel } from '../ui/Menu'
import { toast } from '../ui/toast'
import { useStrings } from './strings'

const PublishDialog = deferred(async () => (await import('./PublishDialog')).PublishDialog)

const SAVE_WAIT_MS = 10_000
const MARKDOWN = /\.(md|markdown)$/i
const FORMATS = { docx: 'Word (DOCX)', pdf: 'PDF', html: 'HTML' }

const useExportStrings = defineStrings(
  {
    downloadAs: 'Download as',
    preparing: 'Preparing the document',
    unsaved: 'Your latest changes have not reached the server yet. Try again in a moment.',
  },
  {
    downloadAs: 'Скачать как',
    preparing: 'Готовим документ',
    unsaved: 'Последние правки ещё не дошли до сервера. Повторите чуть позже.',
  },
)

export const canExport = (file: File) => file.kind === 'text' && MARKDOWN.test(file.path)

/** The server exports what it has, so what was just typed has to arrive first. */
function saved({ status }: Account['device']) {
  const { promise, resolve, reject } = Promise.withResolvers<void>()
  const check = () => status.get().work === 'saved' && resolve()
  const stop = status.subscribe(check)
  const timer = setTimeout(() => reject(new Error(useExportStrings.get().unsaved)), SAVE_WAIT_MS)
  check()
  return promise.finally(() => {
    stop()
    clearTimeout(timer)
  })
}

/** Markdown itself comes from the device, through `onMarkdown`, so it downloads offline too. */
export function DownloadAs({ file, onMarkdown }: { file: File; onMarkdown(): void }) {
  const t = useExportStrings()
  const { device } = useAccount()
  const [busy, setBusy] = useState(false)

  async function exportAs(format: string) {
    setBusy(true)
    try {
      if (device.status.get().link === 'online') await saved(device)
      const made = await (await request('GET', `/api/files/${file.id}/export?format=${format}`)).blob()
      download(nameOf(file.path).replace(MARKDOWN, `.${format}`), made.type, made)
    } catch (error) {
      toast((error as Error).message)
    } finally {
      setBusy(false)
    }
  }

  const trigger = busy ? (
    <IconButton icon={LoaderCircle} label={t.preparing} className="*:animate-spin" />
  ) : (
    <IconButton icon={Download} label={t.downloadAs} />
  )
  return (
    <Menu align="end" trigger={trigger}>
      <MenuLabel>{t.downloadAs}</MenuLabel>
      <MenuItem onSelect={onMarkdown}>Markdown</MenuItem>
      {Object.entries(FORMATS).map(([format, label]) => (
        <MenuItem key={format} disabled={busy} onSelect={() => exportAs(format)}>
          {label}
        </MenuItem>
      ))}
    </Menu>
  )
}

export function PublishButton({ projectId, file }: { projectId: string; file: File }) {
  const t = useStrings()
  const { edit } = useRights(projectId)
  const [open, setOpen] = useState(false)
  if (!edit || file.trashed) return null
  return (
    <>
      <IconButton icon={Globe} label={t.publish} onClick={() => setOpen(true)} />
      {open && <PublishDialog projectId={projectId} fileIds={[file.id]} onClose={() => setOpen(false)} />}
    </>
  )
}
