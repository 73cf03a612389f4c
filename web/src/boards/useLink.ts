import type { BoardLink } from '../api.generated'
import { useFetched } from '../settings/useFetched'
import { serverOrigin } from '../sync/server'

/**
 * The address for a board's readers, which only editors are given. It is fetched ahead of the click,
 * because Safari allows no wait between a click and a write to the clipboard.
 */
export function useLink(boardId: string) {
  const fetched = useFetched<BoardLink>(`/api/boards/${boardId}/link`)
  return { ...fetched, value: fetched.value && serverOrigin() + fetched.value.path }
}
