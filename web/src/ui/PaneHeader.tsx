import { PanelLeft } from 'lucide-react'
import { createContext, type ReactNode, useContext } from 'react'
import { useCommon } from '../i18n/common'
import { IconButton } from './Button'

/** Opens the sidebar. It is null while the sidebar shows, and for a pane that is not the leftmost. */
export const OpenSidebar = createContext<(() => void) | null>(null)

export function PaneHeader({ children }: { children?: ReactNode }) {
  const t = useCommon()
  const open = useContext(OpenSidebar)
  return (
    <header className="flex squeezed:hidden h-12 shrink-0 items-center gap-1 touch:gap-0 border-b pr-2 touch:pr-1 pl-4">
      {open && (
        <IconButton icon={PanelLeft} label={t.openSidebar} onClick={open} className="-ml-2 touch:-ml-3" />
      )}
      {children}
    </header>
  )
}
