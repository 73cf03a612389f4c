import { FileText, MessageSquare } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import { ChatPane, preloadTranscript } from '../chat/ChatPane'
import { useSendMessage } from '../chat/sending'
import { nameOf } from '../files/paths'
import { useShownPath } from '../i18n/folders'
import type { Selection } from '../sync/commands'
import { useTree } from '../sync/indexes'
import { useLive } from '../sync/live'
import { useDocument } from '../sync/replica'
import { Button } from '../ui/Button'
import { cx } from '../ui/cx'
import { cramped } from '../ui/media'
import { OpenSidebar } from '../ui/PaneHeader'
import { preference } from '../ui/preference'
import { Resizer } from '../ui/Resizer'
import { useTitle } from '../ui/useTitle'
import { Boundary } from './Boundary'
import { deferredPane } from './deferredPane'
import { FILE_WANTED, here, move, type Place } from './place'
import { useStrings } from './strings'
import { useShortcut } from './useShortcut'

const Canvas = deferredPane(async () => (await import('../canvas/Canvas')).default)

// What has come before the first drawing needs no second one.
if (!here()?.alone) void preloadTranscript()
if (here()?.file) void Canvas.preload()

const chatWidth = preference('chat-width', 500)

/** A chat, a file, or both: side by side, or as tabs on a small screen. */
export function Workspace({ place }: { place: Place }) {
  const t = useStrings()
  const { project, file, alone } = place
  const shown = useShownPath()
  const small = useLive(cramped)
  const width = useLive(chatWidth)
  const sendMessage = useSendMessage(project)
  const { path, kind } = useTree(project).get(file ?? '') ?? {}
  // The text loads while the canvas's code does.
  useDocument(kind === 'text' || kind === 'table' ? `file:${file}` : null)
  useTitle(alone ? path : undefined)

  // The address of a file alone names no chat, so the one to come back to is remembered here.
  const chat = useRef(place.chat)
  if (!alone) chat.current = place.chat
  useShortcut('j', () => file && move({ chat: chat.current, alone: !alone }))

  const [tab, setTab] = useState<'chat' | 'file'>('file')
  useEffect(() => {
    const turn = () => setTab('file')
    addEventListener(FILE_WANTED, turn)
    return () => removeEventListener(FILE_WANTED, turn)
  }, [])
  const tabbed = small && !!file && !alone
  const split = !small && !!file && !alone
  const changed = useChanged(tabbed && tab === 'chat' ? `file:${file}` : null)

  const ask = (instruction: string, selection: Selection) =>
    sendMessage(chat.current, instruction, { selection })
  const canvas = file && (
    <div className={cx('flex min-w-0 flex-1 flex-col', tabbed && tab === 'chat' && 'hidden')}>
      <Boundary key={file}>
        <Canvas
          fileId={file}
          projectId={project}
          onAsk={ask}
          onClose={() => move({ chat: chat.current, file: undefined, alone: false })}
        />
      </Boundary>
    </div>
  )
  return (
    <>
      <div className="flex min-h-0 flex-1">
        {!alone && (
          <div
            style={split ? { width } : undefined}
            className={cx(
              'min-w-0',
              split ? 'max-w-[max(50%,100%-28rem)] shrink-0' : 'flex-1',
              tabbed && tab === 'file' && 'hidden',
            )}
          >
            <Boundary>
              <ChatPane place={place} visible={!tabbed || tab === 'chat'} />
            </Boundary>
          </div>
        )}
        {split && (
          <Resizer label={t.resizeChat} min={340} max={1000} value={width} onChange={chatWidth.set} />
        )}
        <OpenSidebar.Consumer>
          {(open) => <OpenSidebar value={split ? null : open}>{canvas}</OpenSidebar>}
        </OpenSidebar.Consumer>
      </div>
      {tabbed && (
        <nav aria-label={t.panes} className="grid squeezed:hidden grid-cols-2 gap-1 border-t p-1 short:py-0">
          <Button
            variant="ghost"
            icon={MessageSquare}
            aria-pressed={tab === 'chat'}
            onClick={() => setTab('chat')}
          >
            {t.chat}
          </Button>
          <Button
            variant="ghost"
            icon={FileText}
            aria-pressed={tab === 'file'}
            onClick={() => setTab('file')}
          >
            <span className="truncate">{path ? nameOf(shown(path)) : t.file}</span>
            {changed && (
              <span role="img" aria-label={t.changed} className="size-2 shrink-0 rounded-full bg-accent" />
            )}
          </Button>
        </nav>
      )}
    </>
  )
}

/** Whether a document has changed since it was first named here. */
function useChanged(id: string | null) {
  const doc = useDocument(id)?.doc
  const [changed, setChanged] = useState(false)
  useEffect(() => {
    const mark = () => setChanged(true)
    doc?.on('update', mark)
    return () => {
      doc?.off('update', mark)
      setChanged(false)
    }
  }, [doc])
  return changed
}
