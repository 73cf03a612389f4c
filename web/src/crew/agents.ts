import { useMemo } from 'react'
import type { Agent, Crew, Head } from '../api.generated'
import { useOutbox } from '../sync/account'
import { useSend } from '../sync/commands'
import { useLive } from '../sync/live'
import { useDocument, useRecords } from '../sync/replica'
import { preference } from '../ui/preference'

/** By project, the agents that its next new chat starts with. */
export const newChatCrew = preference<Record<string, Crew | null>>('new-chat-crew', {})

export const chooseForNewChat = (project: string, crew: Crew | null) =>
  newChatCrew.set({ ...newChatCrew.get(), [project]: crew })

/** A project's agents by name, those in the archive included, as they will be once the outbox is sent. */
export function useAgents(project: string): Agent[] {
  const stored = useRecords<Agent>(useDocument(`project:${project}`)?.doc, 'agents')
  const outbox = useOutbox()
  return useMemo(() => {
    const agents = new Map(stored)
    for (const { command } of outbox) {
      const agent = 'agent_id' in command && agents.get(command.agent_id)
      if (!agent) continue
      if (command.type === 'agent.archive') agents.set(agent.id, { ...agent, archived: command.archived })
      if (command.type === 'agent.configure')
        agents.set(agent.id, { ...agent, settings: { ...agent.settings, ...command.settings } })
    }
    return [...agents.values()].sort((a, b) => a.settings.name.localeCompare(b.settings.name))
  }, [stored, outbox])
}

/** Who can be called in a chat, or in a project's next one, who is pinned there, and how to change that. */
export function useCrew(project: string, chat_id: string | undefined, head?: Head) {
  const send = useSend()
  const active = useAgents(project).filter((agent) => !agent.archived)
  const fresh = useLive(newChatCrew)[project]
  const outbox = useOutbox()
  let crew = chat_id ? head?.crew : fresh
  for (const { command } of outbox) {
    if (command.type === 'chat.pin_agents' && command.chat_id === chat_id)
      crew = { agents: command.agent_ids, mode: command.mode ?? 'one' }
  }
  const pinned = crew?.agents.flatMap((id) => active.find((agent) => agent.id === id) ?? []) ?? []
  const mode = crew && pinned.length > 1 ? crew.mode : 'one'
  const pin = ({ agents, mode }: Crew) =>
    chat_id
      ? send({ type: 'chat.pin_agents', chat_id, agent_ids: agents, mode })
      : chooseForNewChat(project, agents.length ? { agents, mode } : null)
  return { active: head?.parent ? [] : active, pinned, mode, pin }
}
