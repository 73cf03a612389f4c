import { useState } from 'react'
import { deferred } from '../ui/deferred'
import type { Shown } from './ImageViewer'
import { useStrings } from './strings'

const ImageViewer = deferred(async () => (await import('./ImageViewer')).ImageViewer)

interface Props extends Shown {
  alt?: string
  className?: string
  onError(): void
}

/** An image that opens in the viewer, together with the others of the nearest `data-gallery`. */
export function Picture({ src, name, alt, className, onError }: Props) {
  const t = useStrings()
  const [viewing, setViewing] = useState<{ images: Shown[]; first: number }>()

  function view(button: HTMLElement) {
    const all = [
      ...(button.closest('[data-gallery]')?.querySelectorAll<HTMLElement>('[data-picture]') ?? [button]),
    ]
    const images = all.map(({ dataset, title }) => ({ src: dataset.picture ?? '', name: title }))
    setViewing({ images, first: all.indexOf(button) })
  }
  return (
    <>
      <button
        type="button"
        data-picture={src}
        title={name}
        aria-label={t.view(alt || name)}
        onClick={(event) => {
          // The image may sit inside a link.
          event.preventDefault()
          view(event.currentTarget)
        }}
        className="block max-w-full cursor-zoom-in! overflow-hidden rounded-xl border bg-sunken hover:border-line-strong"
      >
        <img src={src} alt="" loading="lazy" decoding="async" onError={onError} className={className} />
      </button>
      {viewing && <ImageViewer {...viewing} onClose={() => setViewing(undefined)} />}
    </>
  )
}
