import { useMemo } from 'react'
import type { BoardEntry } from '../api.generated'
import { useRecords, useReplica } from '../sync/replica'

export type Board = BoardEntry & { id: string }

/**
 * A project's boards as the server has them, newest first. Pending commands are not drawn in:
 * a link must never look revoked while it still works.
 */
export function useBoards(projectId: string): Board[] {
  const stored = useRecords<BoardEntry>(useReplica(`project:${projectId}`).state?.doc, 'boards')
  return useMemo(
    () => [...stored].map(([id, entry]) => ({ id, ...entry })).sort((a, b) => b.published - a.published),
    [stored],
  )
}

/** Where members open a board, whoever else may. */
export const membersPath = (board: Board) => `/boards/${board.id}`
