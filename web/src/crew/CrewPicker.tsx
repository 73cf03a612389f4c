import { Bot } from 'lucide-react'
import { useState } from 'react'
import { Link } from 'wouter'
import { href } from '../app/place'
import { AGENT_NAME } from '../chat/composer/useAside'
import { useCommon } from '../i18n/common'
import { Button } from '../ui/Button'
import { Choice } from '../ui/Choice'
import { cx } from '../ui/cx'
import { Dialog, FormActions } from '../ui/Dialog'
import { Notice } from '../ui/Notice'
import { Segments } from '../ui/Segments'
import type { useCrew } from './agents'
import { useStrings } from './strings'

const MOST = { group: 8, poll: 8, council: 5 }

interface Props {
  project: string
  crew: ReturnType<typeof useCrew>
}

/** The composer's button for the agents that are pinned to the chat. */
export function CrewPicker(props: Props) {
  const t = useStrings()
  const [open, setOpen] = useState(false)
  const { pinned, mode } = props.crew
  const name = mode === 'one' ? pinned[0]?.settings.name : `${t.modes[mode]} · ${pinned.length}`
  return (
    <>
      <Button
        size="sm"
        variant="ghost"
        icon={Bot}
        aria-label={`${t.whoAnswers}: ${name ?? AGENT_NAME}`}
        className={cx('min-w-8 shrink!', name && 'bg-accent-soft text-accent!')}
        onClick={() => setOpen(true)}
      >
        {name && <span className="truncate">{name}</span>}
      </Button>
      {open && <CrewDialog {...props} onClose={() => setOpen(false)} />}
    </>
  )
}

function CrewDialog({ project, crew, onClose }: Props & { onClose(): void }) {
  const t = useStrings()
  const common = useCommon()
  const [agents, setAgents] = useState(crew.pinned.map(({ id }) => id))
  const [mode, setMode] = useState(crew.mode === 'one' ? 'group' : crew.mode)
  const several = agents.length > 1
  const tooMany = agents.length > MOST[mode]
  const { group, poll, council } = t.modes
  return (
    <Dialog title={t.whoAnswers} description={t.pinText} onClose={onClose}>
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          crew.pin({ agents, mode: several ? mode : 'one' })
          onClose()
        }}
      >
        <div className="grid grid-cols-1 gap-1.5">
          {crew.active.map(({ id, settings }) => (
            <Choice
              key={id}
              checked={agents.includes(id)}
              onChange={(on) => setAgents(on ? [...agents, id] : agents.filter((it) => it !== id))}
            >
              <span className="wrap-anywhere min-w-0 flex-1">
                {settings.name}
                {settings.about && <span className="line-clamp-2 text-muted text-xs">{settings.about}</span>}
              </span>
              {several && mode === 'group' && agents.includes(id) && (
                <span className="font-medium text-accent text-xs">
                  {agents[0] === id ? t.lead : agents.indexOf(id) + 1}
                </span>
              )}
            </Choice>
          ))}
          <Link
            href={href({ project, list: 'agents' })}
            className="w-fit text-accent text-xs hover:underline"
          >
            {t.manage}
          </Link>
        </div>
        {several && (
          <div className="grid grid-cols-1 gap-1.5">
            <Segments<keyof typeof MOST>
              label={t.mode}
              options={{ group, poll, council }}
              value={mode}
              onChange={setMode}
            />
            <p className="text-muted text-xs">{t.modeTexts[mode]}</p>
          </div>
        )}
        {tooMany && <Notice tone="warning">{t.tooMany(MOST[mode])}</Notice>}
        <FormActions disabled={tooMany} onClose={onClose}>
          {common.save}
        </FormActions>
      </form>
    </Dialog>
  )
}
