import { type DragEvent, useEffect, useRef, useState } from 'react'
import type { File } from '../expected'
import { carriesFiles, droppedFiles, hasLeft } from '../picking'
import { setOpen } from './opened'
import { canMove, type TreeActions } from './useTreeActions'

const OPENS_AFTER_MS = 700
const ROW = 'application/x-plait-file'

/** Drops on the tree, of its own rows or of files from the device. A row names its folder in `data-folder`. */
export function useTreeDrag(project: string, actions: TreeActions) {
  const dragged = useRef<File>(undefined)
  const [target, setTarget] = useState<string | null>(null)
  useEffect(() => {
    if (!target) return
    const timer = setTimeout(() => setOpen(project, [target], true), OPENS_AFTER_MS)
    return () => clearTimeout(timer)
  }, [project, target])

  function folderFor(event: DragEvent): string | null {
    const folder = (event.target as Element).closest<HTMLElement>('[data-folder]')?.dataset.folder ?? ''
    const isRow = event.dataTransfer.types.includes(ROW) && dragged.current
    return carriesFiles(event) || (isRow && canMove(isRow, folder)) ? folder : null
  }
  function hover(event: DragEvent) {
    const folder = folderFor(event)
    if (folder !== null) event.preventDefault()
    setTarget(folder)
  }
  return {
    target,
    begin(event: DragEvent, file: File) {
      dragged.current = file
      event.dataTransfer.setData(ROW, file.id)
      // Dropped in the composer, a row mentions its file.
      event.dataTransfer.setData('text/plain', `\`${file.path}\` `)
    },
    handlers: {
      onDragEnter: hover,
      onDragOver: hover,
      onDragLeave: (event: DragEvent) => hasLeft(event) && setTarget(null),
      onDrop(event: DragEvent) {
        const folder = folderFor(event)
        event.preventDefault()
        setTarget(null)
        if (folder === null) return
        if (carriesFiles(event))
          void droppedFiles(event.dataTransfer).then((all) => actions.upload(folder, all))
        else if (dragged.current) actions.move(dragged.current, folder)
      },
    },
  }
}
