import { useLocation, useSearch } from 'wouter'
import { navigate } from 'wouter/use-browser-location'
import type { Ref } from '../api.generated'
import { serverOrigin } from '../sync/server'

/** What the address names inside a project. With no chat, the chat pane starts a new one. */
export interface Place {
  project: string
  chat?: string
  message?: Ref
  file?: string
  /** The file has the whole pane. */
  alone?: boolean
  list?: 'archive' | 'trash' | 'memory' | 'boards' | 'members' | 'agents' | 'tasks' | 'schedules' | 'skills'
}

const ID = '[0-9a-f-]{36}'
const PATH = new RegExp(
  `^/p/(?<project>${ID})(?:/c/(?<chat>${ID})|/f/(?<file>${ID})|/(?<list>archive|trash|memory|boards|members|agents|tasks|schedules|skills))?/?$`,
)
const MESSAGE = new RegExp(`^(?<page>\\d+)\\.(?<id>${ID})$`)

function parse(path: string, search: string): Place | null {
  const { project, chat, file, list } = PATH.exec(path)?.groups ?? {}
  if (!project) return null
  const query = new URLSearchParams(search)
  const { id, page } = MESSAGE.exec(query.get('message') ?? '')?.groups ?? {}
  return {
    project,
    chat,
    message: id ? { id, page: Number(page) } : undefined,
    file: file ?? query.get('file')?.match(ID)?.[0],
    alone: !!file,
    list: list as Place['list'],
  }
}

export function href({ project, chat, message, file, alone, list }: Place): string {
  const base = `/p/${project}`
  if (list) return `${base}/${list}`
  if (file && alone) return `${base}/f/${file}`
  const query = new URLSearchParams()
  if (file) query.set('file', file)
  if (message) query.set('message', `${message.page}.${message.id}`)
  return `${base}${chat ? `/c/${chat}` : ''}${query.size ? `?${query}` : ''}`
}

export const linkTo = (place: Place) => serverOrigin() + href(place)

export const usePlace = () => parse(useLocation()[0], useSearch())
export const here = () => parse(location.pathname, location.search)
export const go = (place: Place, replace = false) => navigate(href(place), { replace })

/** Changes one part of the current place. */
export function move(change: Partial<Place>, replace = false) {
  const place = here()
  if (place) go({ ...place, ...change }, replace)
}

/** Where a file opens: beside the chat that is showing, if there is one. */
export function placeOfFile(project: string, file: string): Place {
  const place = here()
  return place?.project === project ? { ...place, list: undefined, file } : { project, file }
}

/** Fired when a file is asked for, so that a phone turns to its tab even if the address stays the same. */
export const FILE_WANTED = 'plait:file-wanted'

export function openFile(project: string, file: string) {
  go(placeOfFile(project, file))
  dispatchEvent(new Event(FILE_WANTED))
}
