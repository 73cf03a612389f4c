import { spansOf } from '@plait/sync'
import { useLayoutEffect, useRef, useState } from 'react'
import { useSession } from '../../sync/account'
import { draftDoc } from '../../sync/commands'
import { useDocument } from '../../sync/replica'
import { noteDraft } from './begun'
import { Binding } from './binding'

/** Binds a textarea to the draft for a chat or, with none, for a project's next chat. */
export function useDraft(chat: string | undefined, project: string) {
  const doc = draftDoc(useSession().person.id, chat ?? project)
  const content = useDocument(doc)?.doc.getText('content')
  const field = useRef<HTMLTextAreaElement>(null)
  const binding = useRef<Binding>(null)
  const [text, setText] = useState('')
  const [caret, setCaret] = useState(0)
  function look() {
    setText(field.current?.value ?? '')
    setCaret(field.current?.selectionEnd ?? 0)
  }

  // biome-ignore lint/correctness/useExhaustiveDependencies: `look` reads only a ref, and the rest changes with `content`
  useLayoutEffect(() => {
    if (!content || !field.current) return
    const bound = new Binding(field.current, content, () => {
      look()
      if (chat) noteDraft(doc, content.length > 0)
    })
    binding.current = bound
    return () => bound.close()
  }, [content])

  return {
    doc,
    field,
    text,
    caret,
    onSelect: look,
    replace(start: number, end: number, insert: string) {
      field.current?.setRangeText(insert, start, end, 'end')
      binding.current?.flush()
    },
    /** The draft as it stands, with the ids of its characters and a function that deletes exactly those. */
    capture() {
      if (!content) return
      binding.current?.flush()
      const { length } = content
      return {
        text: content.toString(),
        draft: { doc, spans: spansOf(content, 0, length) },
        clear: () => content.delete(0, length),
      }
    },
  }
}
