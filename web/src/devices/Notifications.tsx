import { useState } from 'react'
import { useRequest } from '../accounts/useRequest'
import type { PushState, PushWishes } from '../api.generated'
import { Fetching, Row, Rows, Section } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { native } from '../shell/native'
import { api } from '../sync/api'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { Segments } from '../ui/Segments'
import { toast } from '../ui/toast'
import { obstacle, subscribe, unsubscribe } from './push'
import { useStrings } from './strings'

const KINDS = ['finished', 'failed', 'question', 'approval', 'mention'] as const

function Switch(props: { title: string; text?: string; on: boolean; onChange(on: boolean): void }) {
  const t = useStrings()
  return (
    <Row title={props.title} text={props.text}>
      <Segments
        label={props.title}
        options={{ on: t.on, off: t.off }}
        value={props.on ? 'on' : 'off'}
        onChange={(value) => props.onChange(value === 'on')}
      />
    </Row>
  )
}

export function Notifications() {
  const t = useStrings()
  const { value: state, ...fetched } = useFetched<PushState>('/api/push')
  const { busy, error, run } = useRequest()
  // Choices show at once and are saved in turn, so that quick ones build on each other.
  const [chosen, setChosen] = useState<{ wishes: PushWishes; saved: Promise<unknown> }>()
  const wishes = state?.wishes && (chosen?.wishes ?? state.wishes)
  const blocker = state && obstacle(state)

  const act = (action: () => Promise<unknown>) =>
    run(async () => {
      try {
        await action()
      } finally {
        await fetched.reload()
      }
    })
  function choose(change: Partial<PushWishes>) {
    if (!state || !wishes) return
    const next = { ...wishes, ...change }
    const saved: Promise<unknown> = Promise.resolve(chosen?.saved)
      .then(() => act(() => subscribe(state, next)))
      .then(() => setChosen((newest) => (newest?.saved === saved ? undefined : newest)))
    setChosen({ wishes: next, saved })
  }
  const tryOut = () => act(() => api('POST', '/api/push/trial').then(() => toast(t.trialSent)))

  return (
    <Section title={t.notifications} text={t.notificationsText}>
      <Fetching value={state} {...fetched} />
      {blocker && <Notice tone="warning">{t.obstacles[blocker]}</Notice>}
      {error && error.message !== (blocker && t.obstacles[blocker]) && (
        <Notice tone="danger">{error.message}</Notice>
      )}
      {state && (
        <Rows>
          <Row title={t.thisDevice} text={wishes ? t.getting : t.notGetting}>
            <div className="flex gap-2">
              {wishes && (
                <Button size="sm" disabled={busy} onClick={tryOut}>
                  {t.trial}
                </Button>
              )}
              <Button
                size="sm"
                variant={wishes ? 'secondary' : 'primary'}
                disabled={busy || (!wishes && !!blocker)}
                onClick={() => act(wishes ? unsubscribe : () => subscribe(state))}
              >
                {wishes ? t.turnOff : t.turnOn}
              </Button>
            </div>
          </Row>
        </Rows>
      )}
      {wishes && (
        <Rows>
          {KINDS.map((kind) => (
            <Switch
              key={kind}
              title={t.kinds[kind]}
              on={!wishes.muted.includes(kind)}
              onChange={(on) =>
                choose({ muted: on ? wishes.muted.filter((one) => one !== kind) : [...wishes.muted, kind] })
              }
            />
          ))}
          <Switch
            title={t.previews}
            text={native ? t.previewsByApple : t.previewsText}
            on={wishes.previews}
            onChange={(previews) => choose({ previews })}
          />
        </Rows>
      )}
    </Section>
  )
}
