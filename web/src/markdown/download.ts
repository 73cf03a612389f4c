import { saveAs } from '../files/content'

export function download(name: string, type: string, content: BlobPart) {
  const href = URL.createObjectURL(new Blob([content], { type }))
  saveAs(href, name)
  // Safari reads the address after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
