import {
  File,
  FileArchive,
  FileAudio,
  FileCode,
  FileImage,
  FileSpreadsheet,
  FileText,
  FileVideo,
  type LucideIcon,
  Presentation,
  Table2,
} from 'lucide-react'
import { native } from '../shell/native'
import { mediaUrl } from '../sync/server'

const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp|svg)$/i

const ICONS: [RegExp, LucideIcon][] = [
  [/\.(md|markdown|txt|docx?|odt|rtf|pdf|epub)$/i, FileText],
  [IMAGE, FileImage],
  [/\.(csv|tsv|xlsx?|ods)$/i, FileSpreadsheet],
  [/\.(pptx?|odp)$/i, Presentation],
  [/\.(mp3|wav|ogg|flac|m4a)$/i, FileAudio],
  [/\.(mp4|webm|mov)$/i, FileVideo],
  [/\.(zip|tar|gz|7z)$/i, FileArchive],
  [/\.(py|[jt]sx?|json|html?|css|sh|sql|xml|ya?ml|toml|rs|go|java|c|cpp|mmd)$/i, FileCode],
]

export const isImage = (path: string) => IMAGE.test(path)

export const fileIcon = (path: string, kind?: string) =>
  kind === 'table' ? Table2 : (ICONS.find(([pattern]) => pattern.test(path))?.[1] ?? File)

/** A file's bytes, or a folder's as a ZIP. */
export function contentUrl(id: string, { version, download }: { version?: number; download?: boolean } = {}) {
  const query = new URLSearchParams()
  if (version !== undefined) query.set('version', String(version))
  if (download) query.set('download', 'true')
  return mediaUrl(`/api/files/${id}/content${query.size ? `?${query}` : ''}`)
}

export function saveAs(href: string, name: string) {
  const shell = native
  if (shell) void import('../shell/sharing').then(({ share }) => share(shell, href, name))
  else Object.assign(document.createElement('a'), { href, download: name }).click()
}
