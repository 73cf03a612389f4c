import { type DragEvent, useState } from 'react'

/** A file of the device. One from inside a dropped folder has that folder in its path. */
export interface Picked {
  path: string
  file: File
}

/** The most files that are taken from one drop or choice. */
export const MAX_PICKED = 1000

export const asPicked = (files: Iterable<File>): Picked[] =>
  Array.from(files, (file) => ({ path: file.name, file }))

export function pickFiles(use: (picked: Picked[]) => void, multiple = true) {
  const input = Object.assign(document.createElement('input'), { type: 'file', multiple, hidden: true })
  input.onchange = () => {
    input.remove()
    if (input.files?.length) use(asPicked(input.files))
  }
  input.oncancel = () => input.remove()
  // Safari reports no choice from a field that is outside the page.
  document.body.append(input)
  input.click()
}

export const carriesFiles = (event: DragEvent) => event.dataTransfer.types.includes('Files')

/** Walks into dropped folders, and stops once there are too many files to take. */
export async function droppedFiles({ items, files }: DataTransfer): Promise<Picked[]> {
  const queue = Array.from(items).flatMap((item) => item.webkitGetAsEntry() ?? [])
  if (!queue.some((entry) => entry.isDirectory)) return asPicked(files)
  const picked: Picked[] = []
  for (const entry of queue) {
    if (entry.isFile) {
      const file = await new Promise<File>((...end) => (entry as FileSystemFileEntry).file(...end))
      if (picked.push({ path: entry.fullPath.slice(1), file }) > MAX_PICKED) break
      continue
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader()
    const next = () => new Promise<FileSystemEntry[]>((...end) => reader.readEntries(...end))
    for (let batch = await next(); batch.length; batch = await next()) queue.push(...batch)
  }
  return picked
}

export const hasLeft = (event: DragEvent) => !event.currentTarget.contains(event.relatedTarget as Node | null)

/** The handlers that make an element take dropped files, and whether some hover over it. */
export function useFileDrop(use: (picked: Picked[]) => void) {
  const [hovering, setHovering] = useState(false)
  const handlers = {
    onDragOver(event: DragEvent) {
      if (!carriesFiles(event)) return
      event.preventDefault()
      setHovering(true)
    },
    onDragLeave: (event: DragEvent) => hasLeft(event) && setHovering(false),
    onDrop(event: DragEvent) {
      if (!carriesFiles(event)) return
      event.preventDefault()
      setHovering(false)
      void droppedFiles(event.dataTransfer).then(use)
    },
  }
  return { hovering, handlers }
}
