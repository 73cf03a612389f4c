import { preference } from '../../ui/preference'

/** The drafts in which this browser last saw text. If their chat is deleted, nothing else leads to them. */
export const begunDrafts = preference<string[]>('drafts', [])

export function noteDraft(doc: string, begun: boolean) {
  const docs = begunDrafts.get()
  if (docs.includes(doc) !== begun)
    begunDrafts.set(begun ? [...docs, doc] : docs.filter((other) => other !== doc))
}
