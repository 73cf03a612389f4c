import { useCommon } from '../../i18n/common'
import { NameDialog } from '../../ui/Dialog'
import { deferred } from '../../ui/deferred'
import type { File } from '../expected'
import { nameOf } from '../paths'
import { FolderPicker } from './FolderPicker'
import { useStrings } from './strings'
import { canMove, type TreeActions } from './useTreeActions'

const NewTable = deferred(async () => (await import('../../tables/NewTable')).default)
const PublishDialog = deferred(async () => (await import('../../boards/PublishDialog')).PublishDialog)

/** What the tree is asking the person. It is kept apart from the rows, which come and go as the list scrolls. */
export type Prompt =
  | { ask: 'newFile' | 'newFolder' | 'newTable'; folder: string }
  | { ask: 'rename' | 'move' | 'publish'; file: File }

interface Props {
  project: string
  prompt: Prompt
  actions: TreeActions
  onClose(): void
}

export function Prompts({ project, prompt, actions, onClose }: Props) {
  const t = useStrings()
  const common = useCommon()
  if ('folder' in prompt) {
    if (prompt.ask === 'newTable')
      return <NewTable projectId={project} folder={prompt.folder} onClose={onClose} />
    const create = actions[prompt.ask]
    return (
      <NameDialog
        title={t[prompt.ask]}
        description={prompt.ask === 'newFile' ? t.newFileText : undefined}
        action={common.create}
        onClose={onClose}
        onSubmit={(name) => create(prompt.folder, name)}
      />
    )
  }
  const { file } = prompt
  if (prompt.ask === 'publish')
    return <PublishDialog projectId={project} fileIds={[file.id]} onClose={onClose} />
  const name = nameOf(file.path)
  return prompt.ask === 'rename' ? (
    <NameDialog
      title={t.rename(name)}
      action={common.rename}
      initial={name}
      onClose={onClose}
      onSubmit={(name) => actions.rename(file, name)}
    />
  ) : (
    <FolderPicker
      project={project}
      title={t.moveTitle(name)}
      offers={(folder) => canMove(file, folder?.path ?? '')}
      onPick={(folder) => actions.move(file, folder?.path ?? '')}
      onClose={onClose}
    />
  )
}
