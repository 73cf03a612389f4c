import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { Budget } from '../api.generated'
import { useFilter } from '../app/useFilter'
import { Fetching, Row, Rows, Section } from '../settings/layout'
import { RequestForm } from '../settings/RequestForm'
import { useFetched } from '../settings/useFetched'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Confirm, Dialog } from '../ui/Dialog'
import { Field, Input } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { hasLimit, Spent } from './charts'
import { useStrings } from './strings'

const MAX_ROWS = 8

export function Limits() {
  const t = useStrings()
  const budgets = useFetched<Budget[]>('/api/limits')
  const { error, run } = useRequest()
  const [editing, setEditing] = useState<Budget>()
  const [stopping, setStopping] = useState<Budget>()
  const nameOf = (it: Budget) =>
    it.scope === 'site' ? t.site : it.private ? t.privateProject(it.name) : it.name
  const { found, field, more } = useFilter(budgets.value ?? [], nameOf, t.find)
  const setAgent = ({ subject }: Budget, on: boolean) =>
    run(() => api('PUT', `/api/projects/${subject}/agent`, { on }).then(budgets.reload))
  return (
    <Section title={t.limits} text={t.limitsText}>
      {field}
      {error && <Notice tone="danger">{error.message}</Notice>}
      <Fetching {...budgets} />
      {(['site', 'project', 'person'] as const).map((scope) => {
        const group = found.filter((it) => it.scope === scope)
        return (
          group.length > 0 && (
            <section key={scope} aria-label={t.groups[scope]} className="grid grid-cols-1 gap-2">
              <h3 className="font-medium text-muted">{t.groups[scope]}</h3>
              <Rows>
                {group.slice(0, MAX_ROWS).map((it) => (
                  <Row
                    key={it.subject}
                    title={nameOf(it)}
                    text={
                      hasLimit(it) ? (
                        <Spent budget={it} />
                      ) : (
                        t.unlimited(t.format.cost(it.cost), t.format.tokens(it.tokens))
                      )
                    }
                  >
                    {scope === 'project' && (
                      <label className="flex items-center gap-1.5 text-muted text-xs">
                        <input
                          type="checkbox"
                          className="size-4 accent-accent"
                          checked={!it.agent_off}
                          onChange={() => (it.agent_off ? setAgent(it, true) : setStopping(it))}
                        />
                        {t.agent}
                      </label>
                    )}
                    <Button size="sm" className="min-w-24" onClick={() => setEditing(it)}>
                      {hasLimit(it) ? t.changeLimit : t.setLimit}
                    </Button>
                  </Row>
                ))}
              </Rows>
              {more(group.length - MAX_ROWS)}
            </section>
          )
        )
      })}
      {editing && (
        <LimitDialog
          budget={editing}
          name={nameOf(editing)}
          onSaved={budgets.reload}
          onClose={() => setEditing(undefined)}
        />
      )}
      {stopping && (
        <Confirm
          title={t.offTitle(nameOf(stopping))}
          description={t.offText}
          action={t.switchOff}
          onClose={() => setStopping(undefined)}
          onConfirm={() => setAgent(stopping, false)}
        />
      )}
    </Section>
  )
}

function LimitDialog(props: { budget: Budget; name: string; onSaved(): Promise<void>; onClose(): void }) {
  const t = useStrings()
  const { scope, subject, cost_limit, token_limit } = props.budget
  async function save(form: FormData) {
    const [cost, tokens] = ['cost', 'tokens'].map((name) => (form.get(name) ? Number(form.get(name)) : null))
    await api('PUT', '/api/limits', { scope, subject, cost, tokens })
    await props.onSaved()
  }
  return (
    <Dialog title={t.limitFor(props.name)} description={t.limitText} onClose={props.onClose}>
      <RequestForm save={save} onClose={props.onClose}>
        <Field label={t.money} hint={t.moneyHint}>
          <Input name="cost" type="number" min={0} max={1e9} step="any" defaultValue={cost_limit ?? ''} />
        </Field>
        <Field label={t.units.tokens} hint={t.tokensHint}>
          <Input name="tokens" type="number" min={0} max={1e15} defaultValue={token_limit ?? ''} />
        </Field>
      </RequestForm>
    </Dialog>
  )
}
