import type { NoticePart, ToolPart } from '../../api.generated'
import type { Placed } from '../text'

/** Parts of an answer that are drawn as one thing. */
export type Block =
  | { kind: 'text' | 'reasoning' | 'summary'; parts: [Placed, ...Placed[]] }
  | { kind: 'notice'; parts: [Placed<NoticePart>] }
  | {
      kind: 'tools' | 'question' | 'approval' | 'subagents' | 'task' | 'schedule'
      parts: [Placed<ToolPart>, ...Placed<ToolPart>[]]
    }

function kindOf({ part }: Placed): Block['kind'] | null {
  if (part.type === 'selection' || part.type === 'file') return null
  if (part.type !== 'tool') return part.type
  if (part.status === 'approval') return 'approval'
  if (part.status === 'question' || part.replies.length || part.proposed) return 'question'
  if (part.name === 'delegate') return 'subagents'
  if (part.child) return 'task'
  if (part.schedule) return 'schedule'
  // The replies themselves show, under the answer.
  return part.name === 'suggest_replies' && part.status === 'done' ? null : 'tools'
}

export function blocksOf(parts: Placed[]): Block[] {
  const blocks: { kind: Block['kind']; parts: Placed[] }[] = []
  const approvals = new Map<string, Placed[]>()
  for (const placed of parts) {
    const kind = kindOf(placed)
    if (!kind) continue
    // A retry can cut a sentence in two. Its notice must not stand between the halves.
    const previous = kind === 'text' ? blocks.findLast((block) => block.kind !== 'notice') : blocks.at(-1)
    const tool = kind === 'approval' && placed.part.type === 'tool' ? placed.part.name : undefined
    const sameStep = previous?.parts[0]?.part.step === placed.part.step
    const joins =
      previous?.kind === kind &&
      (kind === 'text' || kind === 'subagents' ? sameStep : kind === 'reasoning' || kind === 'tools')
    const group = tool ? approvals.get(tool) : joins ? previous.parts : undefined
    if (group) group.push(placed)
    else {
      const block = { kind, parts: [placed] }
      blocks.push(block)
      if (tool) approvals.set(tool, block.parts)
    }
  }
  return blocks as Block[]
}
