import type { Upload } from '@plait/sync'
import { useFormat } from '../i18n/format'
import { type Account, useAccount, useDevice } from '../sync/account'
import { send } from '../sync/commands'
import { useLive } from '../sync/live'
import { toast } from '../ui/toast'
import type { File } from './expected'
import { join } from './paths'
import { MAX_PICKED, type Picked, pickFiles } from './picking'
import { useStrings } from './strings'

const MAX_ATTACHMENTS = 10

export const useUploads = () => useLive(useDevice().uploads)

/** Leaves out the files that are too large, and says so. */
function fitting({ session }: Account, picked: Picked[]): Picked[] {
  const limit = session.max_upload_mb * 2 ** 20
  const [first, ...others] = picked.filter(({ file }) => file.size > limit)
  if (first) toast(useStrings.get().tooLarge(first.file.name, others.length, useFormat.get().bytes(limit)))
  return picked.filter(({ file }) => file.size <= limit)
}

/** Adds files to a draft, whose document names their place. */
export function attach(account: Account, draft: string, picked: Picked[]) {
  const { device } = account
  const files = fitting(account, picked)
  const room = MAX_ATTACHMENTS - device.uploads.get().filter(({ place }) => place === draft).length
  if (files.length > room) return toast(useStrings.get().tooManyAttachments(MAX_ATTACHMENTS))
  for (const { file } of files) device.upload(file, { name: file.name, place: draft })
}

/** Puts a message that did not go, with its files, back in a draft. Their uploads go on where they stopped. */
export function putInDraft({ device }: Account, draft: string, text: string, files: readonly Upload[]) {
  appendText(device, draft, text)
  for (const { blob, id, name } of files) device.upload(blob, { id, name, place: draft })
}

export function appendText(device: Account['device'], doc: string, text: string) {
  const replica = device.open(doc)
  const content = replica.state.get().doc.getText('content')
  if (text) content.insert(content.length, (content.length ? '\n\n' : '') + text)
  replica.release()
}

export function uploadInto(account: Account, project_id: string, folder: File | undefined, picked: Picked[]) {
  if (picked.length > MAX_PICKED) return toast(useStrings.get().tooManyFiles(MAX_PICKED))
  for (const { path, file } of fitting(account, picked)) {
    const id = account.device.upload(file, { name: file.name })
    const place = folder?.implied ? { path: join(folder.path, path) } : { folder_id: folder?.id, path }
    send(account, { type: 'file.upload', file_id: id, upload_id: id, project_id, ...place })
  }
}

/** Asks for a file of the device, and makes it the next version of `file`. */
export function useUploadVersion(file: { id: string; blob: { version: number } | null }) {
  const account = useAccount()
  const upload = (picked: Picked[]) => {
    for (const { file: bytes } of fitting(account, picked)) {
      const upload_id = account.device.upload(bytes, { name: bytes.name })
      send(account, { type: 'file.replace', file_id: file.id, upload_id, base: file.blob?.version })
    }
  }
  return () => pickFiles(upload, false)
}
