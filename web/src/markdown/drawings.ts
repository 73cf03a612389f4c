import type { Drawing } from './draw'

/** Recent drawings, so one that scrolls back into view has its full height at once. */
const recent = new Map<string, Drawing>()
const RECENT_DRAWINGS = 40

export const loadDrawer = () => import('./draw')

export const svgAddress = (svg: string) => `data:image/svg+xml,${encodeURIComponent(svg)}`

export const recentDrawing = (source: string, dark: boolean) => recent.get(`${dark} ${source}`)

export async function drawingOf(source: string, dark: boolean): Promise<Drawing> {
  const drawing = recentDrawing(source, dark) ?? (await (await loadDrawer()).draw(source, dark))
  recent.set(`${dark} ${source}`, drawing)
  for (const old of [...recent.keys()].slice(0, -RECENT_DRAWINGS)) recent.delete(old)
  return drawing
}
