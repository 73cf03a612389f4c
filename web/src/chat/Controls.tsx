import { Archive, Cpu, FilePlus, ListTodo, Pencil, Pin, Square, SquarePen, Target } from 'lucide-react'
import { useEffect, useEffectEvent, useRef, useState } from 'react'
import type { Head, Member } from '../api.generated'
import { go } from '../app/place'
import { useCrew } from '../crew/agents'
import { useNewFile } from '../sidebar/useNewFile'
import { useOutbox, useSession } from '../sync/account'
import { useSend } from '../sync/commands'
import type { Chat } from '../sync/indexes'
import { useLive } from '../sync/live'
import { useDocument, useRecords } from '../sync/replica'
import { deferred } from '../ui/deferred'
import { isComposing } from '../ui/Listbox'
import { narrow, touch } from '../ui/media'
import { RenameChat } from './ChatMenu'
import { Composer } from './composer/Composer'
import { ContextMeter, EffortPicker, ModelPicker, TuckedAway } from './composer/Pickers'
import type { SlashCommand } from './composer/suggestions'
import { newChatSetup, type Setup } from './sending'
import { useStrings } from './strings'

const CrewPicker = deferred(async () => (await import('../crew/CrewPicker')).CrewPicker)

interface Props {
  project: string
  chatId?: string
  chat?: Chat
  head?: Head
  files: { path: string }[]
}

function useSetup(chat_id: string | undefined, head?: Head): [Setup, (setup: Setup) => void] {
  const send = useSend()
  const fresh = useLive(newChatSetup)
  const outbox = useOutbox()
  if (!chat_id) return [fresh, newChatSetup.set]
  let setup: Setup = { model: head?.model ?? null, effort: head?.effort ?? null }
  for (const { command } of outbox) {
    if (command.type === 'chat.configure' && command.chat_id === chat_id)
      setup = { model: command.model ?? null, effort: command.effort ?? null }
  }
  return [setup, (next) => send({ type: 'chat.configure', chat_id, ...next })]
}

/** The names of the project's other members. */
function usePeople(project: string): string[] {
  const me = useSession().person.id
  const members = useRecords<Member>(useDocument(`project:${project}`)?.doc, 'members')
  return [...members].flatMap(([id, { name }]) => (id === me ? [] : name)).sort()
}

/** The composer, joined to what it controls: the chat's model, its running turn and the `/` commands. */
export function Controls({ project, chatId, chat, head, files }: Props) {
  const t = useStrings()
  const send = useSend()
  const newFile = useNewFile(project)
  const [setup, configure] = useSetup(chatId, head)
  const people = usePeople(project)
  const crew = useCrew(project, chatId, head)
  const agents = [...new Set([...crew.pinned, ...crew.active])].map(({ settings }) => settings.name)
  const [renaming, setRenaming] = useState(false)
  const modelButton = useRef<HTMLButtonElement>(null)
  const turn = head?.turn
  const stop =
    chatId && turn ? () => send({ type: 'turn.stop', chat_id: chatId, turn_id: turn.id }) : undefined

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const inChat = event.target === document.body || (event.target as Element).closest('[data-chat]')
    if (event.key === 'Escape' && inChat && !event.defaultPrevented && !isComposing(event) && !event.repeat)
      stop?.()
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event)
    addEventListener('keydown', listener)
    return () => removeEventListener('keydown', listener)
  }, [])

  const command = (name: keyof typeof t.commands, icon: SlashCommand['icon'], run?: SlashCommand['run']) => ({
    name,
    icon,
    note: t.commands[name],
    run,
  })
  const commands = [
    command('new', SquarePen, () => go({ project })),
    command('canvas', FilePlus, newFile),
    command('model', Cpu, () =>
      modelButton.current?.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowDown', bubbles: true })),
    ),
  ]
  if (!head?.parent) commands.push(command('task', ListTodo), command('goal', Target))
  if (stop) commands.push(command('stop', Square, stop))
  if (chat) {
    const chat_id = chat.id
    commands.push(
      command('rename', Pencil, (title) =>
        title ? send({ type: 'chat.rename', chat_id, title }) : setRenaming(true),
      ),
    )
    if (!chat.pinned)
      commands.push(command('pin', Pin, () => send({ type: 'chat.pin', chat_id, pinned: true })))
    if (!chat.archived)
      commands.push(
        command('archive', Archive, () => send({ type: 'chat.archive', chat_id, archived: true })),
      )
  }

  const tight = [useLive(narrow), useLive(touch)].includes(true)
  return (
    <>
      <Composer
        project={project}
        chat={chatId}
        empty={!chatId || (!!head && !head.leaf)}
        commands={commands}
        files={files}
        people={people}
        agents={crew.mode === 'group' ? ['all', ...agents] : agents}
        onStop={stop}
      >
        {crew.active.length > 0 && <CrewPicker project={project} crew={crew} />}
        <ModelPicker ref={modelButton} setup={setup} onChange={configure}>
          {tight && <TuckedAway setup={setup} onChange={configure} context={head?.context} />}
        </ModelPicker>
        {!tight && <EffortPicker setup={setup} onChange={configure} />}
        <span className="flex-1" />
        {!tight && head?.context && <ContextMeter context={head.context} />}
      </Composer>
      {renaming && chat && <RenameChat chat={chat} onClose={() => setRenaming(false)} />}
    </>
  )
}
