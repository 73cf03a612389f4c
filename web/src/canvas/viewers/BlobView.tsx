import { Download, FileQuestion, Music } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { BlobEntry } from '../../api.generated'
import { deferredPane } from '../../app/deferredPane'
import { contentUrl, saveAs } from '../../files/content'
import { nameOf } from '../../files/paths'
import { useFormat } from '../../i18n/format'
import { useSought } from '../../search/sought'
import { Button } from '../../ui/Button'
import { Empty } from '../../ui/Empty'
import { viewerOf } from '../kinds'
import { Unloaded } from '../Unloaded'
import { useStrings } from './strings'
import { Zoomable } from './Zoomable'

/** One version of a file that is not text. */
export interface Stored {
  projectId: string
  id: string
  version: number
  name: string
  address: string
  /** A button, for when the file cannot be shown. */
  download: ReactNode
}

function Media({ name, address, download }: Stored) {
  const t = useStrings()
  const [failed, setFailed] = useState(false)
  const kind = viewerOf(name)
  if (failed) {
    return (
      <Unloaded
        error={{ message: kind === 'image' ? t.badImage : t.badMedia }}
        retry={() => setFailed(false)}
      >
        {download}
      </Unloaded>
    )
  }
  const source = { src: address, onError: () => setFailed(true) }
  if (kind === 'image') return <Zoomable {...source} alt={name} />
  const player = { ...source, 'aria-label': name, controls: true, preload: 'metadata' }
  if (kind === 'video') return <video {...player} playsInline className="min-h-0 w-full flex-1 bg-black" />
  return (
    <Empty icon={Music} title={name}>
      <audio {...player} className="w-[min(26rem,80vw)] max-w-full" />
    </Empty>
  )
}

const Office = deferredPane(async () => (await import('./Office')).default)
const Excerpt = deferredPane(async () => (await import('../../search/Excerpt')).default)
const VIEWERS = {
  image: Media,
  audio: Media,
  video: Media,
  pdf: deferredPane(async () => (await import('./Pdf')).default),
  workbook: Office,
  document: Office,
}

interface Props {
  projectId: string
  id: string
  path: string
  /** The reason is known only for the newest version. */
  blob: Omit<BlobEntry, 'reason'> & Partial<BlobEntry>
}

export function BlobView({ projectId, id, path, blob: { version, size, reason } }: Props) {
  const t = useStrings()
  const format = useFormat()
  const [name, kind] = [nameOf(path), viewerOf(path)]
  const download = (
    <Button
      variant="primary"
      icon={Download}
      onClick={() => saveAs(contentUrl(id, { version, download: true }), name)}
    >
      {t.download} · {format.bytes(size)}
    </Button>
  )
  const sought = useSought(id)
  const address = contentUrl(id, { version })
  const stored = { projectId, id, version, name, address, download }
  if (!kind && sought) return <Excerpt {...stored} sought={sought} />
  if (!kind) {
    return (
      <Empty icon={FileQuestion} title={t.notText} text={reason && t.reasons[reason]}>
        {download}
      </Empty>
    )
  }
  const View = VIEWERS[kind]
  return <View key={address} {...stored} />
}
