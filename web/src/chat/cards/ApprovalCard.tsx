import { ShieldQuestion } from 'lucide-react'
import { useEffect, useState } from 'react'
import type { ToolPart } from '../../api.generated'
import { useFormat } from '../../i18n/format'
import { useSession } from '../../sync/account'
import { useSend } from '../../sync/commands'
import { Button } from '../../ui/Button'
import { deferred } from '../../ui/deferred'
import { Notice } from '../../ui/Notice'
import { useAwaited, useScope } from '../context'
import type { Placed } from '../text'
import { Card } from './Card'
import { useStrings } from './strings'
import { CODE } from './ToolRun'
import { useToolTitle } from './titles'

/** A key or tap that comes sooner than this was meant for whatever was there before the card. */
const ARMS_AFTER_MS = 500

const PlanSummary = deferred(async () => (await import('../../tables/PlanSummary')).default)

type Call = Placed<ToolPart>

/** One decision about calls of one tool. Their arguments are shown exactly as they will be run. */
export function ApprovalCard({ message, calls }: { message: string; calls: [Call, ...Call[]] }) {
  const t = useStrings()
  const format = useFormat()
  const title = useToolTitle()(calls[0].part.name)
  const { chat, canEdit, admin } = useScope()
  const send = useSend()
  const parts = calls.map((call) => call.index)
  const awaited = useAwaited(
    (sent) =>
      sent.type === 'tool.decide' && sent.message_id === message && sent.parts.includes(calls[0].index),
  )
  const plans = calls.flatMap(({ part }) => part.approval?.plan?.digest ?? [])
  const shown = plans.join()
  const [armedFor, arm] = useState<string>()
  const armed = armedFor === shown
  useEffect(() => {
    const timer = setTimeout(() => arm(shown), ARMS_AFTER_MS)
    return () => clearTimeout(timer)
  }, [shown])

  const me = useSession().person.id
  const secrets = [...new Set(calls.flatMap(({ part }) => part.approval?.secrets ?? []))]
  const owner = calls.map(({ part }) => part.approval?.owner).find((person) => person && person.id !== me)
  const choice = (decision: 'allow' | 'deny' | 'always') => ({
    disabled: !armed || awaited || (!!owner && decision !== 'deny'),
    onClick: () => send({ type: 'tool.decide', chat_id: chat, message_id: message, parts, decision, plans }),
  })
  // A repeat needs approval whatever is always allowed, so that choice is not offered for one.
  const repeats = calls.some(({ part }) => part.approval?.repeat)
  const cautions = [...new Set(calls.flatMap(({ part }) => part.approval?.caution ?? []))]
  const expires = calls[0].part.approval?.expires
  return (
    <Card icon={ShieldQuestion} title={t.approve(title, calls.length)}>
      {repeats && <Notice tone="warning">{t.repeats}</Notice>}
      {cautions.map((caution) => (
        <Notice key={caution} tone="warning">
          {t.cautions[caution]}
        </Notice>
      ))}
      {secrets.length > 0 && (
        <Notice>
          {t.usesSecrets(secrets.join(', '))} {owner && t.ownerOnly(owner.name)}
        </Notice>
      )}
      {calls.map(
        ({ key, part: { approval } }) =>
          approval?.plan && <PlanSummary key={key} plan={approval.plan} replanned={approval.replanned} />,
      )}
      <div className="grid max-h-80 grid-cols-1 gap-1.5 overflow-y-auto">
        {calls.map(({ key, part }) => (
          <pre key={key} className={CODE}>
            {part.arguments}
          </pre>
        ))}
      </div>
      <div className="flex flex-wrap items-center gap-2">
        {canEdit && (
          <>
            <Button variant="primary" {...choice('allow')}>
              {t.allow}
            </Button>
            <Button {...choice('deny')}>{t.deny}</Button>
            {admin && !repeats && cautions.every((caution) => caution === 'query') && !secrets.length && (
              <Button {...choice('always')}>{t.always}</Button>
            )}
          </>
        )}
        <p className="ml-auto text-faint text-xs">
          {awaited ? t.sending : canEdit ? expires && t.expires(format.day(expires)) : t.editorsOnly}
        </p>
      </div>
    </Card>
  )
}
