import { KeyRound } from 'lucide-react'
import { useState } from 'react'
import type { Head, ToolPart } from '../api.generated'
import { Card } from '../chat/cards/Card'
import { useScope } from '../chat/context'
import type { Placed } from '../chat/text'
import { useSharedProjects } from '../settings/Whose'
import { useSession } from '../sync/account'
import { api } from '../sync/api'
import { useSend } from '../sync/commands'
import { useRecords, useReplica } from '../sync/replica'
import { Button } from '../ui/Button'
import { Segments } from '../ui/Segments'
import { SecretForm } from './SecretForm'
import { useStrings } from './strings'

export function SecretCard({ message, call }: { message: string; call: Placed<ToolPart> }) {
  const t = useStrings()
  const { project, chat, canEdit } = useScope()
  const send = useSend()
  const asker = useRecords<Head>(useReplica(`chat:${chat}`).state?.doc, 'head').get('head')?.turn?.person
  const isAsker = useSession().person.id === asker?.id && canEdit
  const canShare = useSharedProjects('admin', 'owner').includes(project)
  const [keeper, setKeeper] = useState<'mine' | 'shared'>('mine')
  const target = { message_id: message, part: call.index }
  const shared = keeper === 'shared' || !isAsker
  return (
    <Card icon={KeyRound} title={t.asks(call.part.secret)}>
      <p className="wrap-anywhere text-muted">{call.part.questions[0]?.question}</p>
      {isAsker || canShare ? (
        <SecretForm
          onStore={({ value }) => api('POST', `/api/chats/${chat}/secret`, { ...target, value, shared })}
          otherwise={
            <Button onClick={() => send({ type: 'tool.cancel', chat_id: chat, ...target })}>
              {t.decline}
            </Button>
          }
        >
          {canShare && (
            <div className="justify-self-start">
              <Segments<'mine' | 'shared'>
                label={t.keptFor}
                options={(isAsker ? t.keepers : { shared: t.keepers.shared }) as typeof t.keepers}
                value={shared ? 'shared' : 'mine'}
                onChange={setKeeper}
              />
            </div>
          )}
        </SecretForm>
      ) : (
        asker && <p className="text-faint text-xs">{t.waiting(asker.name)}</p>
      )}
    </Card>
  )
}
