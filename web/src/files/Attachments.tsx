import type { Upload } from '@plait/sync'
import { CircleAlert, RotateCw, X } from 'lucide-react'
import { useLayoutEffect, useState } from 'react'
import { useCommon } from '../i18n/common'
import { useFormat } from '../i18n/format'
import { reasonOf } from '../i18n/refusals'
import { useDevice, useLink } from '../sync/account'
import { IconButton } from '../ui/Button'
import { cx } from '../ui/cx'
import { contentUrl, fileIcon, isImage } from './content'
import { Picture } from './Picture'
import { useStrings } from './strings'
import { UploadRing } from './UploadRing'

/** A thumbnail is the whole image, so a larger one is shown as a chip. */
const MAX_THUMBNAIL_BYTES = 25 * 2 ** 20

/** A file of the project or, with `upload`, one that is still on this device. */
export interface Attached {
  id: string
  name: string
  size?: number
  version?: number
  upload?: Upload
}

export const asAttached = (upload: Upload): Attached => ({
  id: upload.id,
  name: upload.name,
  size: upload.blob.size,
  upload,
})

interface Props {
  /** Small thumbnails, in one line. */
  compact?: boolean
  onOpen?(id: string): void
  onRemove?(id: string): void
}

export function Attachments({
  files,
  className,
  ...props
}: Props & { files: Attached[]; className?: string }) {
  const t = useStrings()
  if (!files.length) return null
  return (
    <ul aria-label={t.attachments} className={cx('flex items-end gap-2', className)}>
      {files.map((file) => (
        <Attachment key={file.id} file={file} {...props} />
      ))}
    </ul>
  )
}

/** The draft's files, above its text. */
export function Tray({ uploads }: { uploads: readonly Upload[] }) {
  const device = useDevice()
  return (
    <div data-gallery>
      <Attachments
        compact
        files={uploads.map(asAttached)}
        onRemove={(id) => device.cancel(id)}
        className="overflow-x-auto px-3 pt-3 md:flex-wrap"
      />
      {uploads.map(
        ({ id, name, problem }) =>
          problem?.retry === false && (
            <p key={id} role="alert" className="wrap-anywhere px-4 pt-2 text-danger text-xs">
              {name}: {reasonOf(problem)}
            </p>
          ),
      )}
    </div>
  )
}

function useObjectUrl(blob: Blob | undefined) {
  const [url, setUrl] = useState<string>()
  useLayoutEffect(() => {
    if (!blob) return
    const made = URL.createObjectURL(blob)
    setUrl(made)
    return () => URL.revokeObjectURL(made)
  }, [blob])
  return url
}

function Attachment({ file, compact, onOpen, onRemove }: Props & { file: Attached }) {
  const t = useStrings()
  const { id, name, size = 0, version, upload } = file
  const [broken, setBroken] = useState<string>()
  // An SVG at a blob: address would run as this site if it were opened in a tab of its own.
  const showable = isImage(name) && size <= MAX_THUMBNAIL_BYTES && !(upload && /svg/i.test(upload.blob.type))
  const local = useObjectUrl(showable ? upload?.blob : undefined)
  const src = upload ? local : contentUrl(id, { version })
  return (
    <li className={cx('relative max-w-full', compact && 'shrink-0')}>
      {showable && src && src !== broken && !upload?.problem ? (
        <>
          <Picture
            src={src}
            name={name}
            onError={() => setBroken(src)}
            className={cx('object-cover', compact ? 'size-12.5' : 'size-28')}
          />
          {upload && !upload.done && (
            <UploadRing
              upload={upload}
              className="absolute bottom-1 left-1 box-content rounded-full bg-raised p-0.5"
            />
          )}
        </>
      ) : (
        <Chip file={file} onOpen={onOpen && !upload ? () => onOpen(id) : undefined} />
      )}
      {onRemove && (
        <button
          type="button"
          aria-label={t.remove(name)}
          onClick={() => onRemove(id)}
          className="absolute -top-1.5 -right-1.5 grid size-5 place-items-center rounded-full border border-line-strong bg-raised text-muted after:absolute touch:after:-inset-2 hover:text-ink"
        >
          <X aria-hidden className="size-3" />
        </button>
      )}
    </li>
  )
}

function Chip({ file: { name, size, upload }, onOpen }: { file: Attached; onOpen?(): void }) {
  const t = useStrings()
  const common = useCommon()
  const format = useFormat()
  const device = useDevice()
  const online = useLink() === 'online'
  const refused = upload?.problem?.retry === false
  const Icon = refused ? CircleAlert : fileIcon(name)

  function describe() {
    if (!upload || upload.done) return size === undefined ? '' : format.bytes(size)
    if (refused) return t.refused
    if (!online) return t.waiting
    return upload.problem
      ? t.interrupted
      : t.progress(format.bytes(upload.sent), format.bytes(upload.blob.size))
  }
  const Face = onOpen ? 'button' : 'div'
  return (
    <div
      className={cx(
        'flex h-13 w-56 max-w-full items-center rounded-xl border bg-raised',
        onOpen && 'hover:border-line-strong',
      )}
    >
      <Face
        title={name}
        {...(onOpen && { type: 'button' as const, onClick: onOpen })}
        className="flex h-full min-w-0 flex-1 items-center gap-2.5 rounded-xl px-2 text-left"
      >
        <span
          className={cx(
            'grid size-9 shrink-0 place-items-center rounded-lg',
            refused ? 'bg-danger-soft text-danger' : 'bg-accent-soft text-accent',
          )}
        >
          {upload && !upload.done && !refused ? (
            <UploadRing upload={upload} className="size-5" />
          ) : (
            <Icon aria-hidden className="size-5" />
          )}
        </span>
        <span className="min-w-0">
          <span className="block truncate font-medium">{name}</span>
          <span className="block truncate text-faint text-xs tabular-nums">{describe()}</span>
        </span>
      </Face>
      {upload?.problem && online && (
        <IconButton
          size="sm"
          icon={RotateCw}
          label={common.retry}
          className="mr-1 -ml-2"
          onClick={() => device.wake()}
        />
      )}
    </div>
  )
}
