import { navigate } from 'wouter/use-browser-location'
import { useSession } from '../../sync/account'
import { useProject } from '../../sync/indexes'
import { useSite } from '../../sync/site'
import { Button } from '../../ui/Button'
import { Notice } from '../../ui/Notice'
import { useStrings } from './strings'

const MB = 1024 * 1024

/** Says why an answer will not come at once: the agent is off, the built-in model is on its way, or there is no model. */
export function ModelNotice({ project }: { project: string }) {
  const t = useStrings()
  const { admin } = useSession()
  const { ready, models, local } = useSite()
  if (useProject(project)?.agent_off) return <Notice>{t.agentOff}</Notice>
  const settings = admin && (
    <Button size="sm" onClick={() => navigate('/settings/models')}>
      {t.connect}
    </Button>
  )
  if (local?.stage === 'failed') {
    return (
      <Notice tone="danger" actions={settings}>
        <strong className="font-medium">{t.localFailed}</strong> {local.message}
      </Notice>
    )
  }
  if (local && local.stage !== 'ready') {
    const { stage, name, done, total } = local
    return (
      <Notice>
        <p className="flex justify-between gap-3">
          <strong className="font-medium">{t.stages[stage](name)}</strong>
          {stage === 'downloading' && total > 0 && (
            <span aria-hidden className="shrink-0 text-muted tabular-nums">
              {t.megabytes(Math.round(done / MB), Math.round(total / MB))}
            </span>
          )}
        </p>
        <p className="text-muted">{t.meanwhile}</p>
        {total > 0 && (
          <div
            role="progressbar"
            aria-label={name}
            aria-valuenow={Math.round((100 * done) / total)}
            className="mt-2 h-1 rounded-full bg-active"
          >
            <div
              className="h-full rounded-full bg-accent transition-[width]"
              style={{ width: `${(100 * done) / total}%` }}
            />
          </div>
        )}
      </Notice>
    )
  }
  if (!ready || models.size) return null
  return (
    <Notice tone="warning" actions={settings}>
      {admin ? t.noModelAdmin : t.noModel}
    </Notice>
  )
}
