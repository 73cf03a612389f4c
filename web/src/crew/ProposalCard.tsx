import { Bot, FolderPlus } from 'lucide-react'
import { Link } from 'wouter'
import type { Agent, AgentSettings, Proposed, ToolPart } from '../api.generated'
import { href } from '../app/place'
import { CardForm } from '../chat/cards/Card'
import { parseArguments } from '../chat/cards/titles'
import { useScope } from '../chat/context'
import type { Placed } from '../chat/text'
import { useCommon } from '../i18n/common'
import { useSend } from '../sync/commands'
import { useMemberships } from '../sync/indexes'
import { useReplica } from '../sync/replica'
import { Button } from '../ui/Button'
import { Field, Input } from '../ui/Input'
import { Loading } from '../ui/Spinner'
import { useKept } from '../ui/useKept'
import { LongText } from './AgentDialogs'
import { AgentFields, BLANK, useCleaned, useNameProblem } from './AgentFields'
import { useAgentStrings } from './agentStrings'
import { useAgents } from './agents'

interface Props {
  message: string
  call: Placed<ToolPart>
  proposed: Proposed
}

/** The arguments of either tool, which the server has checked. */
interface Given {
  name: string
  about?: string
  instructions?: string
  brief?: string
  tools?: string[] | null
}

export function ProposalCard(props: Props) {
  const { project } = useScope()
  const agent = useAgents(project).find(({ id }) => id === props.proposed.id)
  const ready = useReplica(`project:${project}`).state?.ready
  const given = parseArguments(props.call.part.arguments) as unknown as Given
  if (props.call.part.status !== 'question') return <Settled {...props} name={given.name} agent={agent} />
  // A change starts from the agent's present settings, so the form waits for them.
  return ready ? <Form {...props} given={given} agent={agent} /> : <Loading />
}

function Form({ message, call, proposed, given, agent }: Props & { given: Given; agent?: Agent }) {
  const t = useAgentStrings()
  const common = useCommon()
  const { project, chat } = useScope()
  const send = useSend()
  const cleaned = useCleaned(project)
  const before = agent?.settings ?? BLANK
  const [settings, setSettings] = useKept<AgentSettings>(`proposal.${call.key}.settings`, {
    ...before,
    name: given.name,
    about: given.about ?? '',
    tools: given.tools ?? before.tools,
    folders: proposed.folders.length ? proposed.folders : before.folders,
  })
  const [text, setText] = useKept(`proposal.${call.key}.text`, given.instructions ?? given.brief ?? '')
  const isAgent = proposed.kind === 'agent'
  const nameProblem = useNameProblem(project, settings.name, proposed.id)
  const problem = isAgent ? nameProblem : undefined
  const kind = agent ? 'change' : proposed.kind
  const decision = { type: 'proposal.decide', chat_id: chat, message_id: message, part: call.index } as const
  return (
    <CardForm
      icon={isAgent ? Bot : FolderPlus}
      title={t.proposes[kind]}
      onSubmit={() =>
        send({ ...decision, text, ...(isAgent ? { settings: cleaned(settings) } : { name: settings.name }) })
      }
      message={message}
      part={call.index}
      buttons={
        <>
          <Button type="submit" variant="primary" disabled={!settings.name.trim() || !!problem}>
            {t.accept[kind]}
          </Button>
          <Button onClick={() => send(decision)}>{t.decline}</Button>
        </>
      }
    >
      {isAgent ? (
        <AgentFields project={project} settings={settings} problem={problem} onChange={setSettings}>
          <LongText label={t.instructions} value={text} onChange={setText} />
        </AgentFields>
      ) : (
        <>
          <Field label={common.name}>
            <Input
              maxLength={200}
              value={settings.name}
              onChange={(event) => setSettings({ ...settings, name: event.target.value })}
            />
          </Field>
          <LongText label={t.brief} value={text} onChange={setText} />
        </>
      )}
    </CardForm>
  )
}

function Settled({ call: { part }, proposed, name, agent }: Props & { name: string; agent?: Agent }) {
  const t = useAgentStrings()
  const { project } = useScope()
  const isMember = useMemberships().has(proposed.id)
  const Icon = proposed.kind === 'agent' ? Bot : FolderPlus
  const by = part.by?.name ?? ''
  const place = agent ? ({ project, list: 'agents' } as const) : isMember && { project: proposed.id }
  return (
    <p className="flex items-center gap-2 rounded-xl border px-3 py-2 text-muted">
      <Icon aria-hidden />
      <span className="wrap-anywhere min-w-0 flex-1">
        {proposed.accepted_as
          ? t.accepted(proposed.accepted_as, by)
          : part.status === 'denied'
            ? t.declined(name, by)
            : t.closed(name)}
      </span>
      {proposed.accepted_as && place && (
        <Link href={href(place)} className="font-medium text-accent hover:underline">
          {t.open}
        </Link>
      )}
    </p>
  )
}
