import { searchPanelOpen } from '@codemirror/search'
import { Compartment, type EditorState } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import type { Replica } from '@plait/sync'
import { useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import * as Y from 'yjs'
import { useOnDemand } from '../markdown/onDemand'
import { linkedPicture } from '../markdown/targets'
import { useSought } from '../search/sought'
import { useSoughtInEditor } from '../search/useSoughtInEditor'
import { useSession } from '../sync/account'
import { useFiles } from '../sync/indexes'
import { cx } from '../ui/cx'
import { AgentWriting } from './AgentWriting'
import { AskBox } from './AskBox'
import type { Span } from './editor/decorate'
import { startOfText } from './editor/exactText'
import { loadGrammars } from './editor/grammars'
import { pictureSource } from './editor/pictures'
import { presentation, sharedEditing } from './editor/setup'
import { applySteadily } from './editor/steady'
import { FindBar } from './FindBar'
import { isMarkdown } from './kinds'
import { nameOf } from './nameOf'
import { useStrings } from './strings'
import { Toolbar } from './Toolbar'

export interface TextProps {
  projectId: string
  replica: Replica
  text: Y.Text
  path: string
  editable: boolean
  onAsk(instruction: string, passage: Span): void
}

interface Props extends TextProps {
  hidden: boolean
  reveal(): void
  /** Where the toolbar goes. */
  bar: HTMLElement | null
}

/** The running editor. A new object stands for each change, so that what React draws around it follows. */
export interface Running {
  view: EditorView
  state: EditorState
  undo: Y.UndoManager
}

const changing = new Compartment()
const pictures = new Compartment()

export function Editor({ projectId, replica, text, path, editable, hidden, reveal, bar, onAsk }: Props) {
  const t = useStrings()
  const me = useSession().person.id
  const parent = useRef<HTMLDivElement>(null)
  const [hosts] = useState(() => ({
    ask: document.createElement('div'),
    find: document.createElement('div'),
  }))
  const [running, setRunning] = useState<Running>()
  /** The person's place, carried over when the shared text is replaced by a fresh copy. */
  const place = useRef({ head: 0, top: 0, focused: editable && text.length === 0 })
  const grammars = useOnDemand(loadGrammars, !isMarkdown(path))
  const current = useEffectEvent(() => presentation(path, editable, t, grammars))

  useLayoutEffect(() => {
    const doc = text.toString()
    const { head, top, focused } = place.current
    // Only this editor's own changes are tracked; yCollab adds it as the one origin.
    const undo = new Y.UndoManager(text, { trackedOrigins: new Set() })
    const view = new EditorView({
      parent: parent.current ?? undefined,
      doc,
      dispatchTransactions: applySteadily,
      selection: { anchor: Math.max(startOfText(doc), Math.min(head, doc.length)) },
      scrollTo: top ? EditorView.scrollIntoView(Math.min(top, doc.length), { y: 'start' }) : undefined,
      extensions: [
        sharedEditing({ replica, text, undo, hosts, nameOf: (person) => nameOf(person, me) }),
        changing.of(current()),
        pictures.of([]),
        EditorView.updateListener.of(({ view, state }) =>
          setRunning((old) => (old?.state === state ? old : { view, state, undo })),
        ),
      ],
    })
    if (focused) view.focus()
    setRunning({ view, state: view.state, undo })
    return () => {
      place.current = {
        head: view.state.selection.main.head,
        top: view.lineBlockAtHeight(view.scrollDOM.scrollTop).from,
        focused: view.hasFocus,
      }
      view.destroy()
      undo.destroy()
    }
  }, [replica, text, hosts, me])

  const view = running?.view
  useLayoutEffect(() => {
    view?.dispatch({ effects: changing.reconfigure(presentation(path, editable, t, grammars)) })
  }, [view, path, editable, t, grammars])

  useSoughtInEditor(view, useSought(replica.id.replace('file:', '')), hidden, reveal)

  const files = useFiles(projectId)
  useLayoutEffect(() => {
    const source = pictureSource.of((address) => linkedPicture(address, files, path)?.src)
    view?.dispatch({ effects: pictures.reconfigure(source) })
  }, [view, files, path])

  return (
    <>
      {running && bar && !hidden && createPortal(<Toolbar {...running} markdown={isMarkdown(path)} />, bar)}
      <div ref={parent} className={cx('canvas min-h-0 min-w-0 flex-1', hidden && 'hidden')} />
      {running && <AgentWriting {...running} reveal={reveal} />}
      {running && createPortal(<AskBox {...running} onAsk={onAsk} />, hosts.ask)}
      {running && searchPanelOpen(running.state) && createPortal(<FindBar {...running} />, hosts.find)}
    </>
  )
}
