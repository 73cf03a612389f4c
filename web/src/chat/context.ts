import { createContext, useContext } from 'react'
import { useOutbox } from '../sync/account'
import type { Command } from '../sync/commands'

export const COLUMN = 'mx-auto w-full max-w-[47rem] px-4'

/** What the parts of a transcript need to know about their chat. */
export interface ChatScope {
  project: string
  chat: string
  canEdit: boolean
  admin: boolean
  /** Other people can be here. */
  shared: boolean
  files: { id: string; path: string }[]
  /** The working folder's path with a slash after it, where an answer's relative links start. */
  folder: string
  openFile(id: string): void
}

/** Apart from the scope, since it changes with every turn and only buttons depend on it. */
export interface Tip {
  leaf?: string
  /** A turn is running, so the chat cannot branch. */
  busy: boolean
}

export const ScopeContext = createContext<ChatScope | null>(null)
export const TipContext = createContext<Tip>({ busy: false })

export const useScope = () => useContext(ScopeContext) as ChatScope
export const useTip = () => useContext(TipContext)

/** Whether a command like this is on its way, so that its button can wait instead of sending another. */
export function useAwaited(matches: (command: Command) => boolean): boolean {
  return useOutbox().some(({ command, done }) => !done && matches(command))
}
