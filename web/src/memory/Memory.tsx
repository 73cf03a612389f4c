import { newId } from '@plait/sync'
import { Pencil } from 'lucide-react'
import { useCallback, useSyncExternalStore } from 'react'
import { go } from '../app/place'
import { Rendered } from '../chat/Rendered'
import { language } from '../i18n/language'
import { NoRows, Section } from '../settings/layout'
import { useLink, useSession } from '../sync/account'
import { useSend } from '../sync/commands'
import { useFiles, useRights } from '../sync/indexes'
import { useReplica } from '../sync/replica'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { Column, Page } from '../ui/Page'
import { Loading } from '../ui/Spinner'
import { useStrings } from './strings'

const PATHS = { personal: 'Memory/Personal.md', project: 'Memory/Project.md', brief: 'Memory/Brief.md' }
const MAX_CHARACTERS = 8000

export function Memory({ project }: { project: string }) {
  const t = useStrings()
  const own = useSession().project
  const personal = <Note kind="personal" project={own} />
  return (
    <Page title={t.memory}>
      <Column intro={t.intro} sections>
        {project === own && personal}
        <Note kind="brief" project={project} />
        <Note kind="project" project={project} />
        {project !== own && personal}
      </Column>
    </Page>
  )
}

function Note({ kind, project }: { kind: keyof typeof PATHS; project: string }) {
  const t = useStrings()
  const send = useSend()
  const { edit } = useRights(project)
  const offline = useLink() !== 'online'
  const listed = useReplica(`project:${project}`).state?.ready
  const path = PATHS[kind]
  const file = useFiles(project).find((it) => !it.trashed && it.path.toLowerCase() === path.toLowerCase())
  const text = useText(file?.kind === 'text' ? file.id : null)

  function open() {
    const id = file?.id ?? newId()
    if (!file) send({ type: 'file.create', file_id: id, project_id: project, path })
    go({ project, file: id, alone: true })
  }

  function content() {
    if (file && file.kind !== 'text') return <Notice tone="warning">{t.notText}</Notice>
    if (!listed || (file && text === undefined)) return offline ? <NoRows>{t.notHere}</NoRows> : <Loading />
    if (!text) return <NoRows>{t.empty[kind]}</NoRows>
    const given = [...text.slice(0, 2 * MAX_CHARACTERS)].slice(0, MAX_CHARACTERS).join('')
    return (
      <>
        <div className="rounded-xl border bg-raised px-4 py-3">
          <Rendered text={given} />
        </div>
        {given !== text && (
          <Notice tone="warning">{t.tooLong(MAX_CHARACTERS.toLocaleString(language.get()))}</Notice>
        )}
      </>
    )
  }

  const action = listed && (edit || file) && (
    <Button icon={edit ? Pencil : undefined} onClick={open}>
      {!edit ? t.open : text ? t.edit : t.write}
    </Button>
  )
  return (
    <Section title={t.titles[kind]} text={t.about[kind]} action={action}>
      {content()}
    </Section>
  )
}

function useText(file: string | null): string | undefined {
  const { state } = useReplica(file && `file:${file}`)
  const text = state?.ready ? state.doc.getText('content') : undefined
  const subscribe = useCallback(
    (changed: () => void) => {
      text?.observe(changed)
      return () => text?.unobserve(changed)
    },
    [text],
  )
  return useSyncExternalStore(subscribe, () => text?.toString().trim())
}
