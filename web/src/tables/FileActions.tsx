import { Download, Table2 } from 'lucide-react'
import { useState } from 'react'
import { saveAs } from '../files/content'
import { defineStrings } from '../i18n/language'
import { useLink } from '../sync/account'
import { type File, useRights } from '../sync/indexes'
import { mediaUrl } from '../sync/server'
import { IconButton } from '../ui/Button'
import { deferred } from '../ui/deferred'
import { Menu, MenuItem } from '../ui/Menu'

const ImportDialog = deferred(async () => (await import('./ImportDialog')).default)

const useStrings = defineStrings(
  {
    import: 'Import as a table',
    export: 'Export',
    xlsx: 'Excel workbook',
    csv: 'CSV',
    offline: 'Needs a connection',
  },
  {
    import: 'Импортировать в таблицу',
    export: 'Экспорт',
    xlsx: 'Книга Excel',
    csv: 'CSV',
    offline: 'Нужно подключение',
  },
)

/** In a file's header: a table's export, or a spreadsheet's import. */
export function TableActions({ projectId, file }: { projectId: string; file: File }) {
  const t = useStrings()
  const { edit } = useRights(projectId)
  const online = useLink() === 'online'
  const [importing, setImporting] = useState(false)
  if (file.kind === 'table') {
    return (
      <Menu align="end" trigger={<IconButton icon={Download} label={t.export} />}>
        {(['xlsx', 'csv'] as const).map((format) => (
          <MenuItem
            key={format}
            disabled={!online}
            hint={online ? undefined : t.offline}
            onSelect={() => saveAs(mediaUrl(`/api/tables/${file.id}/export?format=${format}`), '')}
          >
            {t[format]}
          </MenuItem>
        ))}
      </Menu>
    )
  }
  if (!edit || !/\.(csv|tsv|xlsx|xlsm)$/i.test(file.path)) return null
  return (
    <>
      <IconButton icon={Table2} label={t.import} onClick={() => setImporting(true)} />
      {importing && <ImportDialog projectId={projectId} file={file} onClose={() => setImporting(false)} />}
    </>
  )
}
