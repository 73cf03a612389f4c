import { newId } from '@plait/sync'
import { useState } from 'react'
import type { Agent } from '../api.generated'
import { go } from '../app/place'
import { useCommon } from '../i18n/common'
import { useSend } from '../sync/commands'
import { useMemberships, useProject, useTree } from '../sync/indexes'
import { Dialog, FormActions } from '../ui/Dialog'
import { Field, Select, Textarea } from '../ui/Input'
import { Notice } from '../ui/Notice'
import { toast } from '../ui/toast'
import { AgentFields, BLANK, MAX_INSTRUCTIONS, useCleaned, useNameProblem } from './AgentFields'
import { useAgentStrings } from './agentStrings'

/** Makes an agent, or changes the settings of one. */
export function AgentDialog({
  project,
  agent,
  onClose,
}: {
  project: string
  agent?: Agent
  onClose(): void
}) {
  const t = useAgentStrings()
  const common = useCommon()
  const send = useSend()
  const cleaned = useCleaned(project)
  const [settings, setSettings] = useState(agent?.settings ?? BLANK)
  const [instructions, setInstructions] = useState('')
  const problem = useNameProblem(project, settings.name, agent?.id)
  const hasFile = useTree(project).get(agent?.file ?? '')?.trashed === false

  function save() {
    const fields = { project_id: project, agent_id: agent?.id ?? newId(), settings: cleaned(settings) }
    send(agent ? { type: 'agent.configure', ...fields } : { type: 'agent.create', ...fields, instructions })
    onClose()
  }
  return (
    <Dialog wide title={agent ? t.editAgent : t.newAgent} onClose={onClose}>
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          save()
        }}
      >
        <AgentFields project={project} settings={settings} problem={problem} onChange={setSettings}>
          {agent ? (
            !hasFile && <Notice tone="warning">{t.noInstructions}</Notice>
          ) : (
            <LongText
              label={t.instructions}
              hint={t.instructionsHint}
              value={instructions}
              onChange={setInstructions}
            />
          )}
        </AgentFields>
        <FormActions disabled={!settings.name.trim() || !!problem} onClose={onClose}>
          {agent ? common.save : common.create}
        </FormActions>
      </form>
    </Dialog>
  )
}

export function LongText(props: {
  label: string
  hint?: string
  value: string
  onChange(text: string): void
}) {
  return (
    <Field label={props.label} hint={props.hint}>
      <Textarea
        value={props.value}
        maxLength={MAX_INSTRUCTIONS}
        className="max-h-64 min-h-24"
        onChange={(event) => props.onChange(event.target.value)}
      />
    </Field>
  )
}

export function ShareDialog({ agent, onClose }: { agent: Agent; onClose(): void }) {
  const t = useAgentStrings()
  const send = useSend()
  const projects = [...useMemberships()].flatMap(([id, { role }]) =>
    role === 'viewer' || id === agent.project ? [] : id,
  )
  const [chosen = projects[0], setChosen] = useState<string>()
  const problem = useNameProblem(chosen ?? agent.project, agent.settings.name)

  function share(to_project_id: string) {
    send({
      type: 'agent.share',
      project_id: agent.project,
      agent_id: agent.id,
      to_project_id,
      copy_id: newId(),
    })
    toast(t.sharing, { label: t.open, run: () => go({ project: to_project_id, list: 'agents' }) })
    onClose()
  }
  return (
    <Dialog title={t.shareTitle(agent.settings.name)} description={t.shareText} onClose={onClose}>
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault()
          if (chosen) share(chosen)
        }}
      >
        {chosen && (
          <Field label={t.project}>
            <Select value={chosen} onChange={(event) => setChosen(event.target.value)}>
              {projects.map((id) => (
                <ProjectOption key={id} id={id} />
              ))}
            </Select>
          </Field>
        )}
        {(!chosen || problem) && <Notice>{chosen ? problem : t.noProjects}</Notice>}
        <FormActions disabled={!chosen || !!problem} onClose={onClose}>
          {t.share}
        </FormActions>
      </form>
    </Dialog>
  )
}

function ProjectOption({ id }: { id: string }) {
  return <option value={id}>{useProject(id)?.name ?? '…'}</option>
}
