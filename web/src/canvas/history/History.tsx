import {
  ArrowLeft,
  GitBranch,
  History as HistoryIcon,
  Pencil,
  RotateCcw,
  Sparkles,
  Undo2,
  Upload,
} from 'lucide-react'
import { useId, useState } from 'react'
import type * as Y from 'yjs'
import { useRequest } from '../../accounts/useRequest'
import type { Version } from '../../api.generated'
import { AGENT_NAME } from '../../chat/composer/useAside'
import { useFormat } from '../../i18n/format'
import type { File } from '../../sync/indexes'
import { Button } from '../../ui/Button'
import { Empty } from '../../ui/Empty'
import { Unloaded } from '../Unloaded'
import { loadJson, useLoaded } from '../useLoaded'
import { useStrings } from './strings'
import { VersionView } from './VersionView'

const ICONS = { typing: Pencil, upload: Upload, agent: Sparkles, restore: RotateCcw, revert: Undo2 }

interface EntryProps {
  version: Version
  group: string
  latest: boolean
  checked: boolean
  onChoose(): void
}

function Entry({ version, group, latest, checked, onChoose }: EntryProps) {
  const t = useStrings()
  const format = useFormat()
  const Icon = ICONS[version.cause]
  const names = version.authors.join(', ')
  const authors = version.cause === 'agent' && names === AGENT_NAME ? t.agent : names
  return (
    <label className="relative flex cursor-pointer gap-2.5 rounded-lg px-2.5 py-1.5 outline-accent -outline-offset-2 hover:bg-hover has-checked:bg-active has-focus-visible:outline-2">
      <input
        type="radio"
        name={group}
        checked={checked}
        onChange={onChoose}
        className="absolute inset-0 size-full cursor-pointer opacity-0"
      />
      <Icon aria-hidden className={version.cause === 'agent' ? 'mt-0.5 text-accent' : 'mt-0.5 text-faint'} />
      <span className="min-w-0 flex-1">
        <span className="sr-only">{t.version(version.number)}, </span>
        <span className="flex items-center justify-between gap-2">
          <span className="truncate font-medium">{format.moment(version.at)}</span>
          {latest && <span className="text-faint text-xs">{t.latest}</span>}
        </span>
        <span className="block break-words text-muted text-xs">
          {[t.causes[version.cause], authors].filter(Boolean).join(' · ')}
        </span>
        {version.diverged && (
          <span className="mt-1 inline-flex items-center gap-1 rounded-md bg-warning-soft px-1.5 text-warning text-xs">
            <GitBranch aria-hidden className="size-3" />
            {t.diverged}
          </span>
        )}
      </span>
    </label>
  )
}

interface Props {
  projectId: string
  file: File
  text?: Y.Text
  editable: boolean
  onClose(): void
}

function Versions({ newest, ...props }: Props & { newest: Version[] }) {
  const t = useStrings()
  const group = useId()
  const [versions, setVersions] = useState(newest)
  const [chosen, setChosen] = useState(0)
  const more = useRequest()
  const [version, oldest] = [versions[chosen], versions.at(-1)?.number ?? 1]
  if (!version) return <Empty icon={HistoryIcon} title={t.none} text={t.noneText} />
  const loadOlder = async () => {
    const older = await loadJson<Version[]>(`/api/files/${props.file.id}/versions?before=${oldest}`)
    setVersions([...versions, ...older])
  }
  return (
    <div className="flex min-h-0 flex-1 @2xl:flex-row flex-col">
      <div
        role="radiogroup"
        aria-label={t.versions}
        className="@2xl:max-h-none max-h-[30%] @2xl:w-72 shrink-0 space-y-0.5 overflow-y-auto @2xl:border-r border-b @2xl:border-b-0 p-1.5"
      >
        {versions.map((version, index) => (
          <Entry
            key={version.number}
            version={version}
            group={group}
            latest={index === 0}
            checked={index === chosen}
            onChoose={() => setChosen(index)}
          />
        ))}
        {oldest > 1 && (
          <Button variant="ghost" className="w-full" busy={more.busy} onClick={() => more.run(loadOlder)}>
            {t.older}
          </Button>
        )}
        {more.error && (
          <p role="alert" className="px-2.5 text-danger text-xs">
            {more.error.message}
          </p>
        )}
      </div>
      <VersionView {...props} version={version} previous={versions[chosen + 1]} latest={chosen === 0} />
    </div>
  )
}

export default function History(props: Props) {
  const t = useStrings()
  const { id, blob } = props.file
  // The fragment is not sent; it makes a new upload load the list again.
  const loaded = useLoaded(`/api/files/${id}/versions#${blob?.version}`, loadJson<Version[]>)
  return (
    <section
      aria-label={t.history}
      className="flex min-h-0 flex-1 flex-col"
      onKeyDown={(event) => event.key === 'Escape' && !event.defaultPrevented && props.onClose()}
    >
      <div className="flex min-h-10 touch:min-h-12 shrink-0 items-center justify-between gap-2 border-b pr-2.5 pl-4">
        <h2 className="font-semibold">{t.history}</h2>
        <Button autoFocus size="sm" variant="ghost" icon={ArrowLeft} onClick={props.onClose}>
          {t.back}
        </Button>
      </div>
      {loaded.value ? <Versions {...props} newest={loaded.value} /> : <Unloaded {...loaded} />}
    </section>
  )
}
