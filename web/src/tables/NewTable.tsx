import { newId } from '@plait/sync'
import { Upload } from 'lucide-react'
import { useState } from 'react'
import { openFile } from '../app/place'
import { join } from '../files/paths'
import { pickFiles } from '../files/picking'
import { useCommon } from '../i18n/common'
import { useDevice, useLink, useOutbox } from '../sync/account'
import { useSend } from '../sync/commands'
import { useTree } from '../sync/indexes'
import { Button } from '../ui/Button'
import { Dialog, FormActions } from '../ui/Dialog'
import { Input } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { addColumns, addOptions, addRows, LIMITS } from './edits'
import ImportDialog from './ImportDialog'
import { Model } from './model'
import { useStrings } from './planStrings'

/** Makes a table with a few columns to start from, or uploads a file and goes on to its import. */
export default function NewTable({
  projectId,
  folder,
  onClose,
}: {
  projectId: string
  folder: string
  onClose(): void
}) {
  const t = useStrings()
  const common = useCommon()
  const device = useDevice()
  const send = useSend()
  const online = useLink() === 'online'
  const [name, setName] = useState('')
  const [upload, setUpload] = useState<{ file: string; command: string }>()
  const [tooLarge, setTooLarge] = useState(false)
  const uploading = useOutbox().some(({ id, done }) => id === upload?.command && !done)
  const file = useTree(projectId).get(upload?.file ?? '')
  if (file && !uploading) return <ImportDialog projectId={projectId} file={file} onClose={onClose} />

  function create() {
    const file_id = newId()
    send({
      type: 'file.create',
      kind: 'table',
      file_id,
      project_id: projectId,
      path: join(folder, name.trim()),
    })
    const replica = device.open(`file:${file_id}`)
    const model = Model.of(replica.state.get().doc)
    const [, status = ''] = addColumns(model, [
      { name: common.name },
      { name: t.status, type: 'choice' },
      { name: t.notes },
    ])
    addOptions(model, status, t.statuses)
    addRows(model, [{}, {}, {}])
    model.history.clear()
    replica.release()
    onClose()
    openFile(projectId, file_id)
  }

  const pick = () =>
    pickFiles(([picked]) => {
      if (!picked) return
      setTooLarge(picked.file.size > LIMITS.fileBytes)
      if (picked.file.size > LIMITS.fileBytes) return
      const [file_id, upload_id] = [newId(), device.upload(picked.file, { name: picked.file.name })]
      const path = join(folder, picked.file.name)
      setUpload({
        file: file_id,
        command: send({ type: 'file.upload', file_id, project_id: projectId, path, upload_id }),
      })
    }, false)

  return (
    <Dialog title={t.newTable} description={t.newTableText} onClose={onClose}>
      <form
        className="grid gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          create()
        }}
      >
        <Input
          aria-label={common.name}
          placeholder={common.name}
          value={name}
          maxLength={200}
          onChange={(event) => setName(event.target.value)}
        />
        <Button icon={Upload} busy={uploading} disabled={!online} onClick={pick}>
          {t.fromFile}
        </Button>
        {tooLarge && <Notice tone="danger">{t.fileTooLarge(LIMITS.fileBytes / 2 ** 20)}</Notice>}
        <FormActions disabled={!name.trim()} onClose={onClose}>
          {common.create}
        </FormActions>
      </form>
    </Dialog>
  )
}
