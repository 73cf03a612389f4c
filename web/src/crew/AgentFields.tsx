import { Folder, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentSettings, Effort, Member } from '../api.generated'
import { useToolTitle } from '../chat/cards/titles'
import { useStrings as useComposerStrings } from '../chat/composer/strings'
import { AGENT_NAME } from '../chat/composer/useAside'
import { modelName } from '../chat/modelName'
import { Fetching } from '../settings/layout'
import { useFetched } from '../settings/useFetched'
import { useTree } from '../sync/indexes'
import { useRecords, useReplica } from '../sync/replica'
import { useSite } from '../sync/site'
import { IconButton } from '../ui/Button'
import { Field, Input, Select } from '../ui/Input'
import { Segments } from '../ui/Segments'
import { useAgentStrings } from './agentStrings'
import { useAgents } from './agents'

export const BLANK: AgentSettings = {
  name: '',
  about: '',
  model: null,
  effort: null,
  tools: null,
  folders: [],
}
export const MAX_INSTRUCTIONS = 32_000
const MAX_FOLDERS = 20

const fold = (name: string) => name.trim().replace(/\s+/g, ' ').toLowerCase()

/** Why the server would refuse a name, found before the form is gone. */
export function useNameProblem(project: string, name: string, own?: string): string | undefined {
  const t = useAgentStrings()
  const members = useRecords<Member>(useReplica(`project:${project}`).state?.doc, 'members')
  const others = useAgents(project).flatMap(({ id, settings }) => (id === own ? [] : settings))
  const taken = [AGENT_NAME, 'all', ...[...members.values(), ...others].map((it) => it.name)]
  if (/[@`]/.test(name)) return t.nameSigns
  return taken.map(fold).includes(fold(name)) ? t.nameTaken : undefined
}

/** Leaves out the folders that have gone to the trash or beyond. */
export function useCleaned(project: string) {
  const tree = useTree(project)
  return (settings: AgentSettings) => ({
    ...settings,
    folders: settings.folders.filter((id) => tree.get(id)?.trashed === false),
  })
}

interface Props {
  project: string
  settings: AgentSettings
  onChange(settings: AgentSettings): void
}

/** `children` are the instructions. */
export function AgentFields({
  problem,
  children,
  ...props
}: Props & { problem?: string; children: ReactNode }) {
  const t = useAgentStrings()
  const composer = useComposerStrings()
  const { settings, onChange } = props
  const set = (change: Partial<AgentSettings>) => onChange({ ...settings, ...change })
  const models = new Set([...useSite().models.keys(), settings.model ?? 'auto'].filter((id) => id !== 'auto'))
  return (
    <>
      <div className="grid grid-cols-1 gap-1.5">
        <Field label={t.name}>
          <Input
            required
            maxLength={40}
            value={settings.name}
            aria-invalid={!!problem}
            onChange={(event) => set({ name: event.target.value })}
          />
        </Field>
        {problem && (
          <p role="alert" className="text-danger text-xs">
            {problem}
          </p>
        )}
      </div>
      <Field label={t.about} hint={t.aboutHint}>
        <Input
          maxLength={300}
          value={settings.about}
          onChange={(event) => set({ about: event.target.value })}
        />
      </Field>
      {children}
      <div className="grid grid-cols-2 items-end gap-3">
        <Field label={t.model}>
          <Select
            value={settings.model ?? ''}
            onChange={(event) => set({ model: event.target.value || null })}
          >
            <option value="">{t.asChat}</option>
            <option value="auto">{composer.auto}</option>
            {[...models].sort().map((id) => (
              <option key={id} value={id}>
                {modelName(id)}
              </option>
            ))}
          </Select>
        </Field>
        <Field label={t.effort}>
          <Select
            value={settings.effort ?? ''}
            onChange={(event) => set({ effort: (event.target.value as Effort) || null })}
          >
            <option value="">{t.asChat}</option>
            {Object.entries(composer.efforts).map(([effort, name]) => (
              <option key={effort} value={effort}>
                {name}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      <div className="grid grid-cols-1 gap-1.5">
        <span className="font-medium">{t.tools}</span>
        <Segments
          label={t.tools}
          options={t.toolChoices}
          value={settings.tools ? 'some' : 'all'}
          onChange={(choice) => set({ tools: choice === 'all' ? null : [] })}
        />
        {settings.tools && <Tools {...props} chosen={settings.tools} />}
      </div>
      <Knowledge {...props} />
    </>
  )
}

function Tools({ project, settings, chosen, onChange }: Props & { chosen: string[] }) {
  const title = useToolTitle()
  const offered = useFetched<string[]>(`/api/projects/${project}/tools`)
  // One that is not on offer just now, such as that of a server that is down, stays chosen.
  const names = [...new Set([...(offered.value ?? []), ...chosen])].sort((a, b) =>
    title(a).localeCompare(title(b)),
  )
  const pick = (name: string, on: boolean) =>
    onChange({ ...settings, tools: on ? [...chosen, name] : chosen.filter((other) => other !== name) })
  return (
    <>
      <Fetching {...offered} />
      <div className="grid max-h-48 grid-cols-[repeat(auto-fill,minmax(11rem,1fr))] gap-x-3 overflow-y-auto rounded-lg border px-3 py-1.5 empty:hidden">
        {names.map((name) => (
          <label key={name} className="flex min-w-0 cursor-pointer items-center gap-2 py-1 touch:py-2">
            <input
              type="checkbox"
              checked={chosen.includes(name)}
              onChange={(event) => pick(name, event.target.checked)}
              className="size-4 shrink-0 accent-accent"
            />
            <span className="wrap-anywhere">{title(name)}</span>
          </label>
        ))}
      </div>
    </>
  )
}

function Knowledge({ project, settings, onChange }: Props) {
  const t = useAgentStrings()
  const all = [...useTree(project).values()]
    .filter(({ kind, trashed }) => kind === 'folder' && !trashed)
    .sort((a, b) => a.path.localeCompare(b.path))
  const chosen = all.filter(({ id }) => settings.folders.includes(id))
  const others = all.filter(({ id }) => !settings.folders.includes(id))
  const set = (folders: string[]) => onChange({ ...settings, folders })
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <Field label={t.knowledge} hint={t.knowledgeHint}>
        <Select
          value=""
          disabled={!others.length || chosen.length >= MAX_FOLDERS}
          onChange={(event) => set([...settings.folders, event.target.value])}
        >
          <option value="">{others.length ? t.addFolder : t.noFolders}</option>
          {others.map(({ id, path }) => (
            <option key={id} value={id}>
              {path}
            </option>
          ))}
        </Select>
      </Field>
      {chosen.map(({ id, path }) => (
        <p key={id} className="flex items-center gap-2">
          <Folder aria-hidden className="text-muted" />
          <span className="flex-1 truncate">{path}</span>
          <IconButton
            size="sm"
            icon={X}
            label={t.removeFolder(path)}
            onClick={() => set(settings.folders.filter((other) => other !== id))}
          />
        </p>
      ))}
    </div>
  )
}
