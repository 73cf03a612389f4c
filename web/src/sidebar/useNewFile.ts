import { newId } from '@plait/sync'
import { openFile } from '../app/place'
import { useSend } from '../sync/commands'
import { useStrings } from './strings'

/** Makes a file and opens it. A name with no extension is taken for Markdown. */
export function useNewFile(project: string) {
  const t = useStrings()
  const send = useSend()
  return (name: string) => {
    const file_id = newId()
    const path = /\.\w+$/.test(name) ? name : `${name || t.untitled}.md`
    send({ type: 'file.create', file_id, project_id: project, path })
    openFile(project, file_id)
  }
}
