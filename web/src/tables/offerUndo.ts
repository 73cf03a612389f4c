import { useCommon } from '../i18n/common'
import { toast } from '../ui/toast'
import type { Model } from './model'

/** Says what was just deleted. Its button takes back that step, even if other edits have followed. */
export function offerUndo({ history }: Model, text: string) {
  const step = history.undoStack.at(-1)
  function run() {
    const at = step ? history.undoStack.indexOf(step) : -1
    if (at < 0) return
    history.undoStack.push(...history.undoStack.splice(at, 1))
    history.undo()
  }
  toast(text, { label: useCommon.get().undo, run })
}
