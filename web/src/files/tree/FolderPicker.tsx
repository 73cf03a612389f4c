import { Folder, FolderRoot } from 'lucide-react'
import { useId, useMemo, useState } from 'react'
import { useShownPath } from '../../i18n/folders'
import { useTree } from '../../sync/indexes'
import { Dialog } from '../../ui/Dialog'
import { Input } from '../../ui/Input'
import { Option, useChoice } from '../../ui/Listbox'
import type { File } from '../expected'
import { byName } from '../paths'
import { useStrings } from './strings'

const SHOWN = 100

interface Props {
  project: string
  title: string
  /** Whether to list a folder. Null is the top of the project. */
  offers(folder: File | null): boolean
  onPick(folder: File | null): void
  onClose(): void
}

export function FolderPicker({ project, title, offers, onPick, onClose }: Props) {
  const t = useStrings()
  const shown = useShownPath()
  const id = useId()
  const files = useTree(project)
  const [query, setQuery] = useState('')
  const folders = useMemo(
    () =>
      [...files.values()]
        .filter(({ kind, trashed }) => kind === 'folder' && !trashed)
        .sort((a, b) => byName(a.path, b.path)),
    [files],
  )
  const nameOf = (folder: File | null) => (folder ? shown(folder.path) : t.top)
  const wanted = query.trim().toLowerCase()
  const matches = (path: string) => (wanted ? path.toLowerCase().includes(wanted) : !/(^|\/)\./.test(path))
  const found = [null, ...folders].filter((folder) => offers(folder) && matches(nameOf(folder)))
  const choice = useChoice(id, found.slice(0, SHOWN), query, (folder) => {
    onClose()
    onPick(folder)
  })
  return (
    <Dialog title={title} onClose={onClose}>
      <Input
        role="combobox"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={choice.activeId}
        aria-label={t.findFolder}
        placeholder={t.findFolder}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={choice.onKeyDown}
      />
      <div
        id={id}
        role="listbox"
        aria-label={t.folders}
        className="-mt-2 max-h-72 overflow-y-auto empty:hidden"
      >
        {found.slice(0, SHOWN).map((folder, index) => (
          <Option key={folder?.id ?? ''} icon={folder ? Folder : FolderRoot} {...choice.option(index)}>
            {nameOf(folder)}
          </Option>
        ))}
      </div>
      {(found.length > SHOWN || !found.length) && (
        <p role="status" className="text-center text-faint">
          {found.length ? t.more(found.length - SHOWN) : t.noFolders}
        </p>
      )}
    </Dialog>
  )
}
