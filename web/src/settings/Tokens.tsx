import { Plus } from 'lucide-react'
import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { NewToken, Token } from '../api.generated'
import { useCommon } from '../i18n/common'
import { useFormat } from '../i18n/format'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { CopyField } from '../ui/CopyField'
import { Confirm, NameDialog } from '../ui/Dialog'
import { Notice } from '../ui/Notice'
import { Fetching, NoRows, Row, Rows, Section } from './layout'
import { useStrings } from './strings'
import { useFetched } from './useFetched'

export function Tokens() {
  const t = useStrings()
  const common = useCommon()
  const format = useFormat()
  const tokens = useFetched<Token[]>('/api/tokens')
  const { error, run } = useRequest()
  const [naming, setNaming] = useState(false)
  const [fresh, setFresh] = useState<NewToken>()
  const [revoking, setRevoking] = useState<Token>()

  async function create(name: string) {
    setFresh(await api<NewToken>('POST', '/api/tokens', { name }))
    await tokens.reload()
  }

  async function revoke({ id }: Token) {
    await api('DELETE', `/api/tokens/${id}`)
    if (fresh?.id === id) setFresh(undefined)
    await tokens.reload()
  }

  return (
    <Section
      title={t.tokens}
      text={t.tokensText}
      action={
        <Button icon={Plus} onClick={() => setNaming(true)}>
          {t.newToken}
        </Button>
      }
    >
      {error && <Notice tone="danger">{error.message}</Notice>}
      {fresh && (
        <Notice tone="success">
          {t.copyNow(fresh.name)}
          <div className="mt-2">
            <CopyField label={t.token} action={t.copyToken} value={fresh.token} className="font-mono" />
          </div>
        </Notice>
      )}
      <Fetching {...tokens} />
      {tokens.value?.length === 0 && <NoRows>{t.noTokens}</NoRows>}
      {!!tokens.value?.length && (
        <Rows>
          {tokens.value.map((token) => (
            <Row key={token.id} title={token.name} text={t.created(format.day(token.created))}>
              <Button size="sm" onClick={() => setRevoking(token)}>
                {t.revoke}
              </Button>
            </Row>
          ))}
        </Rows>
      )}
      {naming && (
        <NameDialog
          title={t.newToken}
          description={t.newTokenText}
          action={common.create}
          maxLength={100}
          onClose={() => setNaming(false)}
          onSubmit={(name) => run(() => create(name))}
        />
      )}
      {revoking && (
        <Confirm
          title={t.revokeTitle(revoking.name)}
          description={t.revokeText}
          action={t.revoke}
          onClose={() => setRevoking(undefined)}
          onConfirm={() => run(() => revoke(revoking))}
        />
      )}
    </Section>
  )
}
