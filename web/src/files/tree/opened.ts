import { useMemo } from 'react'
import { useLive } from '../../sync/live'
import { preference } from '../../ui/preference'
import { ancestors, isWithin, parentOf } from '../paths'
import { foldOf, isHidden } from './rows'

const byProject = preference<Record<string, string[]>>('open-folders', {})

const REMEMBERED = 500

export function useOpened(project: string): ReadonlySet<string> {
  const paths = useLive(byProject)[project]
  return useMemo(() => new Set(paths), [paths])
}

export function setOpen(project: string, paths: string[], open: boolean) {
  const all = byProject.get()
  const others = (all[project] ?? []).filter((path) => !paths.includes(path))
  byProject.set({ ...all, [project]: open ? [...others, ...paths].slice(-REMEMBERED) : others })
}

/** Keeps in view what is moved or renamed, with its open folders still open. */
export function follow(project: string, from: string, to: string) {
  const inside = (byProject.get()[project] ?? []).filter((path) => isWithin(path, from))
  setOpen(
    project,
    inside.map((path) => to + path.slice(from.length)),
    true,
  )
  reveal(project, to)
}

/** Opens whatever hides a path. */
export function reveal(project: string, path: string) {
  const folders = ancestors(path)
  const folds = [path, ...folders].filter(isHidden).map((name) => foldOf(parentOf(name)))
  setOpen(project, [...folders, ...folds], true)
}
