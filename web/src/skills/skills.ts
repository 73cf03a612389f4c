import { Sparkles, SquareSlash } from 'lucide-react'
import { useEffect, useMemo, useState } from 'react'
import type { SkillEntry } from '../api.generated'
import { useLink, useOutbox, useSession } from '../sync/account'
import { type ApiError, api } from '../sync/api'
import { useFiles } from '../sync/indexes'
import { useDocument, useRecords } from '../sync/replica'
import { useStrings } from './strings'

export interface Skill extends SkillEntry {
  title: string
  favourite: boolean
}

export const ICONS = { skill: Sparkles, command: SquareSlash }

const PATH = /^skills\/([^/]+)\/skill\.md$|^commands\/(.*[^/])\.md$/
const BLANK = { description: '', hint: '', for_people: true, file: null, problem: '' }

export const asName = (text: string) => text.trim().toLowerCase().replace(/\s+/g, '-').replaceAll('/', ':')

/** The server's last word on each project, so that a list opens at once. */
const heard = new Map<string, SkillEntry[]>()

function useFavourites(): Set<string> {
  const stored = useRecords<true>(useDocument(`person:${useSession().person.id}`)?.doc, 'favourites')
  const outbox = useOutbox()
  return useMemo(() => {
    const names = new Set(stored.keys())
    for (const { command } of outbox) {
      if (command.type === 'skill.favour') names[command.favourite ? 'add' : 'delete'](command.name)
    }
    return names
  }, [stored, outbox])
}

/**
 * A project's skills and commands, favourites first. The tree says which there are, offline too, and the server
 * adds what their files say.
 */
export function useSkills(project: string): { skills: Skill[]; error?: ApiError } {
  const t = useStrings()
  const files = useFiles(project)
  const favourites = useFavourites()
  const online = useLink() === 'online'
  const isSaved = !useOutbox().some(({ command, done }) => !done && /^(file|project)\./.test(command.type))
  const own = useMemo(
    () =>
      files.flatMap(({ id, path, trashed }): SkillEntry[] => {
        const [, skill, command] = (!trashed && PATH.exec(path.toLowerCase())) || []
        const name = skill ?? command
        return name ? [{ ...BLANK, name: asName(name), kind: skill ? 'skill' : 'command', file: id }] : []
      }),
    [files],
  )
  const [described, setDescribed] = useState(heard.get(project))
  const [error, setError] = useState<ApiError>()
  const wanted = own.map(({ file, name }) => file + name).join()
  useEffect(() => {
    if (!online || !isSaved || !wanted) return
    let current = true
    api<SkillEntry[]>('GET', `/api/projects/${project}/skills`).then((entries) => {
      if (!current) return
      heard.set(project, entries)
      setDescribed(entries)
      setError(undefined)
    }, setError)
    return () => {
      current = false
    }
  }, [project, wanted, online, isSaved])

  const skills = useMemo(() => {
    const all = own.map((entry) => ({
      ...(described?.find(({ file }) => file === entry.file) ?? entry),
      title: entry.name,
    }))
    for (const [name, [title = name, description = '']] of Object.entries(t.bundled)) {
      if (!own.some((it) => it.name === name)) all.push({ ...BLANK, name, kind: 'skill', title, description })
    }
    return all
      .map((entry) => ({ ...entry, favourite: favourites.has(entry.name) }))
      .sort((a, b) => Number(b.favourite) - Number(a.favourite))
  }, [own, described, favourites, t])
  return { skills, error }
}

export const isOffered = ({ for_people, problem }: Skill) => for_people && !problem
