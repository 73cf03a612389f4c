import type { Upload } from '@plait/sync'
import { cx } from '../ui/cx'
import { useStrings } from './strings'

export function UploadRing({ upload, className }: { upload: Upload; className?: string }) {
  const t = useStrings()
  const percent = upload.done ? 100 : Math.floor((100 * upload.sent) / (upload.blob.size || 1))
  return (
    <span
      role="progressbar"
      aria-label={t.uploading(upload.name)}
      aria-valuenow={percent}
      className={cx('block size-4 shrink-0', upload.problem ? 'text-warning' : 'text-accent', className)}
    >
      <svg
        aria-hidden
        viewBox="0 0 16 16"
        fill="none"
        stroke="currentColor"
        strokeWidth={2}
        className="-rotate-90"
      >
        <circle cx={8} cy={8} r={6.5} opacity={0.25} />
        <circle
          cx={8}
          cy={8}
          r={6.5}
          pathLength={100}
          strokeLinecap="round"
          strokeDasharray={`${Math.max(percent, 4)} 100`}
          className="transition-[stroke-dasharray] duration-300"
        />
      </svg>
    </span>
  )
}
