import { newId } from '@plait/sync'
import { Archive, Bot, Ellipsis, FileText, MessageSquare, Plus, Settings2, Share2 } from 'lucide-react'
import { useState } from 'react'
import type { Agent } from '../api.generated'
import { ListPage } from '../app/ListPage'
import { go } from '../app/place'
import { Row, Rows } from '../settings/layout'
import { useStrings as useSidebarStrings } from '../sidebar/strings'
import { useOutbox } from '../sync/account'
import { useSend } from '../sync/commands'
import { useRights, useTree } from '../sync/indexes'
import { Button, IconButton } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu'
import { AgentDialog, ShareDialog } from './AgentDialogs'
import { useAgentStrings } from './agentStrings'
import { useAgents } from './agents'
import { useEntries } from './child'

export function AgentsPage({ project }: { project: string }) {
  const t = useAgentStrings()
  const { edit } = useRights(project)
  const agents = useAgents(project)
  const [creating, setCreating] = useState(false)
  const unsent = useOutbox().flatMap(({ command }) =>
    command.type === 'agent.create' &&
    command.project_id === project &&
    !agents.some(({ id }) => id === command.agent_id)
      ? [command]
      : [],
  )
  const [active, archived] = [agents.filter((it) => !it.archived), agents.filter((it) => it.archived)]
  return (
    <>
      <ListPage
        project={project}
        title={useSidebarStrings().agents}
        intro={t.intro}
        action={
          edit && (
            <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
              {t.newAgent}
            </Button>
          )
        }
        empty={
          !agents.length && !unsent.length && <Empty icon={Bot} title={t.none} text={edit && t.noneText} />
        }
      >
        {active.length + unsent.length > 0 && (
          <Rows>
            {active.map((agent) => (
              <AgentRow key={agent.id} agent={agent} />
            ))}
            {unsent.map(({ agent_id, settings }) => (
              <Row key={agent_id} title={settings.name} text={t.unsent} />
            ))}
          </Rows>
        )}
        {archived.length > 0 && (
          <>
            <h2 className="mt-2 font-medium text-muted">{t.archived}</h2>
            <Rows>
              {archived.map((agent) => (
                <AgentRow key={agent.id} agent={agent} />
              ))}
            </Rows>
          </>
        )}
      </ListPage>
      {creating && <AgentDialog project={project} onClose={() => setCreating(false)} />}
    </>
  )
}

function AgentRow({ agent }: { agent: Agent }) {
  const t = useAgentStrings()
  const send = useSend()
  const { project, settings } = agent
  const { edit } = useRights(project)
  const hasChat = useEntries(project).has(agent.chat)
  const hasFile = useTree(project).get(agent.file)?.trashed === false
  const [dialog, setDialog] = useState<'settings' | 'share'>()
  const target = { project_id: project, agent_id: agent.id }
  const archive = (archived: boolean) => send({ type: 'agent.archive', ...target, archived })

  function openChat() {
    const chat = hasChat ? agent.chat : newId()
    if (!hasChat) send({ type: 'agent.new_chat', ...target, chat_id: chat })
    go({ project, chat })
  }
  return (
    <Row title={settings.name} text={settings.about}>
      <span className="flex gap-1">
        {agent.archived ? (
          <Button disabled={!edit} onClick={() => archive(false)}>
            {t.restore}
          </Button>
        ) : (
          <Button icon={MessageSquare} disabled={!hasChat && !edit} onClick={openChat}>
            {t.chat}
          </Button>
        )}
        <Menu align="end" trigger={<IconButton icon={Ellipsis} label={t.actions(settings.name)} />}>
          <MenuItem
            icon={FileText}
            disabled={!hasFile}
            onSelect={() =>
              go({ project, file: agent.file, ...(hasChat ? { chat: agent.chat } : { alone: true }) })
            }
          >
            {t.openInstructions}
          </MenuItem>
          <MenuItem icon={Settings2} disabled={!edit} onSelect={() => setDialog('settings')}>
            {t.settings}
          </MenuItem>
          <MenuItem icon={Share2} onSelect={() => setDialog('share')}>
            {t.share}
          </MenuItem>
          {!agent.archived && (
            <>
              <MenuSeparator />
              <MenuItem icon={Archive} disabled={!edit} onSelect={() => archive(true)}>
                {t.archive}
              </MenuItem>
            </>
          )}
        </Menu>
      </span>
      {dialog === 'settings' && (
        <AgentDialog project={project} agent={agent} onClose={() => setDialog(undefined)} />
      )}
      {dialog === 'share' && <ShareDialog agent={agent} onClose={() => setDialog(undefined)} />}
    </Row>
  )
}
