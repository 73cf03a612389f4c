import { FilePlus, FolderPlus, Table2, Upload } from 'lucide-react'
import { useEffect, useMemo, useState } from 'react'
import { usePlace } from '../../app/place'
import { useRights, useTree } from '../../sync/indexes'
import { IconButton } from '../../ui/Button'
import { cx } from '../../ui/cx'
import { pickFiles } from '../picking'
import { reveal, useOpened } from './opened'
import { type Prompt, Prompts } from './Prompts'
import { contentsOf, rowsOf } from './rows'
import { useStrings } from './strings'
import { Tree } from './Tree'
import { useTreeActions } from './useTreeActions'
import { useTreeDrag } from './useTreeDrag'

/** The sidebar's part for a project's files. Its heading stands for the top of the tree, and takes drops. */
export function FileSection({ project }: { project: string }) {
  const t = useStrings()
  const files = useTree(project)
  const opened = useOpened(project)
  const contents = useMemo(() => contentsOf(files.values()), [files])
  const rows = useMemo(() => rowsOf(contents, opened), [contents, opened])
  const { edit } = useRights(project)
  const actions = useTreeActions(project)
  const drag = useTreeDrag(project, actions)
  const [prompt, setPrompt] = useState<Prompt>()

  const shown = files.get(usePlace()?.file ?? '')
  const shownPath = shown && !shown.trashed && shown.path
  useEffect(() => {
    if (shownPath) reveal(project, shownPath)
  }, [project, shownPath])

  return (
    <>
      <section
        aria-label={t.files}
        {...(edit && drag.handlers)}
        className={cx('mt-2 touch:mt-0 shrink-0', drag.target === '' && 'bg-accent-soft')}
      >
        <div className="flex h-8 touch:h-11 items-center pr-2.5 touch:pr-2 pl-4.5">
          <h2 className="flex-1 font-medium text-faint text-xs">{t.files}</h2>
          {edit && (
            <>
              <IconButton
                size="sm"
                icon={Upload}
                label={t.upload}
                onClick={() => pickFiles((picked) => actions.upload('', picked))}
              />
              <IconButton
                size="sm"
                icon={FolderPlus}
                label={t.newFolder}
                onClick={() => setPrompt({ ask: 'newFolder', folder: '' })}
              />
              <IconButton
                size="sm"
                icon={Table2}
                label={t.newTable}
                onClick={() => setPrompt({ ask: 'newTable', folder: '' })}
              />
              <IconButton
                size="sm"
                icon={FilePlus}
                label={t.newFile}
                onClick={() => setPrompt({ ask: 'newFile', folder: '' })}
              />
            </>
          )}
        </div>
        {rows.length ? (
          <Tree project={project} rows={rows} actions={actions} drag={drag} onPrompt={setPrompt} />
        ) : (
          <p className="px-4.5 py-1 text-faint">{t.noFiles}</p>
        )}
      </section>
      {prompt && (
        <Prompts project={project} prompt={prompt} actions={actions} onClose={() => setPrompt(undefined)} />
      )}
    </>
  )
}
