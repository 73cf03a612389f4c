import { ImageIcon, ImageOff } from 'lucide-react'
import { type ComponentProps, useContext, useState } from 'react'
import { Picture } from '../files/Picture'
import { nameOf } from '../files/paths'
import { FilesContext, Link } from './references'
import { useStrings } from './strings'
import { linkedPicture, safeUrl } from './targets'

/** Addresses that the person has agreed to, so an image stays when its message scrolls out of view and back. */
const allowed = new Set<string>()

/** An address can carry chat text to whoever owns it, so nothing is fetched until the person has seen it and clicked. */
function RemoteImage({ address, alt }: { address: string; alt: string }) {
  const t = useStrings()
  const [stage, setStage] = useState(allowed.has(address) ? 'shown' : 'held')
  if (stage === 'shown') {
    return <img src={address} alt={alt} referrerPolicy="no-referrer" onError={() => setStage('failed')} />
  }
  return (
    <button
      type="button"
      className="markdown-held-image"
      onClick={(event) => {
        // The image may sit inside a link.
        event.preventDefault()
        allowed.add(address)
        setStage('shown')
      }}
    >
      {stage === 'held' ? <ImageIcon aria-hidden /> : <ImageOff aria-hidden />}
      <span className="grid min-w-0">
        <span className="font-medium">
          {stage === 'held' ? t.loadImage : t.imageFailed}
          {alt && <span className="font-normal text-muted"> · {alt}</span>}
        </span>
        <span className="break-all text-faint text-xs">{address}</span>
      </span>
    </button>
  )
}

export function Image({ src = '', alt = '' }: ComponentProps<'img'>) {
  const { files, from } = useContext(FilesContext)
  const [broken, setBroken] = useState<string>()
  const picture = linkedPicture(src, files, from)
  const name = picture && nameOf(picture.path)
  if (name && picture.src !== broken) {
    return (
      <Picture
        src={picture.src}
        name={name}
        alt={alt}
        className="markdown-picture"
        onError={() => setBroken(picture.src)}
      />
    )
  }
  const url = safeUrl(src)
  if (url?.protocol.startsWith('http')) return <RemoteImage key={url.href} address={url.href} alt={alt} />
  if (src.startsWith('data:image/')) return <img src={src} alt={alt} />
  return <Link href={src}>{alt || name}</Link>
}
