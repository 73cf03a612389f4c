import { Download, Upload } from 'lucide-react'
import { useRef } from 'react'
import type { ImportReport } from '../api.generated'
import { go } from '../app/place'
import { saveAs } from '../files/content'
import { Row, Rows, Section } from '../settings/layout'
import { useLink } from '../sync/account'
import { useMemberships, useProject } from '../sync/indexes'
import { mediaUrl } from '../sync/server'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { useStrings } from './strings'
import { useImport } from './useImport'

export function ImportAndExport() {
  const t = useStrings()
  const online = useLink() === 'online'
  return (
    <>
      {!online && <Notice tone="warning">{t.offline}</Notice>}
      <Import online={online} />
      <Section title={t.exportTitle} text={t.exportText}>
        <Rows>
          {[...useMemberships().keys()].map((id) => (
            <Exportable key={id} id={id} online={online} />
          ))}
        </Rows>
      </Section>
    </>
  )
}

function Import({ online }: { online: boolean }) {
  const t = useStrings()
  const { report, error, busy, send, restore } = useImport()
  const input = useRef<HTMLInputElement>(null)
  const take = (file?: File) => file && online && !busy && void send(file)
  return (
    <Section title={t.importTitle} text={t.importText}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the button inside does the same by keyboard */}
      <div
        className="grid justify-items-center gap-3 rounded-xl border border-line-strong border-dashed px-4 py-6 text-center"
        onDragOver={(event) => event.preventDefault()}
        onDrop={(event) => {
          event.preventDefault()
          take(event.dataTransfer.files[0])
        }}
      >
        <Button
          variant="primary"
          icon={Upload}
          disabled={!online || busy}
          onClick={() => input.current?.click()}
        >
          {t.choose}
        </Button>
        <p className="touch:hidden text-muted">{t.drop}</p>
        <ul className="text-faint text-xs">
          {t.where.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
        <input
          ref={input}
          hidden
          type="file"
          onChange={({ target }) => {
            take(target.files?.[0])
            target.value = ''
          }}
        />
      </div>
      {error && <Notice tone="danger">{error}</Notice>}
      {busy ? <Progress report={report} /> : report && <Outcome report={report} restore={restore} />}
    </Section>
  )
}

function Progress({ report }: { report?: ImportReport | null }) {
  const t = useStrings()
  const percent = Math.round(100 * (report?.progress ?? 0))
  return (
    <div className="grid gap-2">
      <div
        role="progressbar"
        aria-label={t.importTitle}
        aria-valuenow={percent}
        className="h-1.5 overflow-hidden rounded-full bg-active"
      >
        <div className="h-full bg-accent transition-[width]" style={{ width: `${percent}%` }} />
      </div>
      <p className="text-muted">{report?.state === 'running' ? t.running(report.chats) : t.receiving}</p>
    </div>
  )
}

function Outcome({ report, restore }: { report: ImportReport; restore?(): void }) {
  const t = useStrings()
  const { state, chats, updated, unchanged, deleted, empty, files, skipped, problems, project } = report
  if (state === 'failed') return <Notice tone="danger">{report.failure}</Notice>
  if (state === 'interrupted') return <Notice tone="warning">{t.interrupted}</Notice>
  const sentences = [
    chats ? t.added(chats) : !updated && !files && t.nothingNew,
    updated && t.updated(updated),
    files && t.files(files),
    unchanged && t.unchanged(unchanged),
    deleted && t.deleted(deleted),
    empty && t.empty(empty),
  ]
  return (
    <>
      <Notice
        tone="success"
        actions={
          <>
            {deleted > 0 && restore && (
              <Button size="sm" onClick={restore}>
                {t.restore}
              </Button>
            )}
            <Button size="sm" onClick={() => go({ project })}>
              {t.openProject}
            </Button>
          </>
        }
      >
        {sentences.filter(Boolean).join(' ')}
      </Notice>
      {skipped > 0 && (
        <Notice tone="warning">
          <p className="font-medium">{t.skipped(skipped)}</p>
          <ul className="mt-1 grid grid-cols-1 gap-1">
            {problems.map(({ name, reason }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes, and names repeat
              <li key={index}>
                <bdi>{name}</bdi>: <span className="text-muted">{reason}</span>
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  )
}

function Exportable({ id, online }: { id: string; online: boolean }) {
  const t = useStrings()
  const name = useProject(id)?.name ?? '…'
  return (
    <Row title={name}>
      <Button
        size="sm"
        icon={Download}
        disabled={!online}
        onClick={() => saveAs(mediaUrl(`/api/projects/${id}/export`), `${name}.zip`)}
      >
        {t.download}
      </Button>
    </Row>
  )
}
