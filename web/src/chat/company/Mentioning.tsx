import type { Mention } from '../../api.generated'
import { useSession } from '../../sync/account'
import { cx } from '../../ui/cx'

/** A message's text, or its start, with the mentions that the server found in it. */
export function Mentioning({ text, mentions }: { text: string; mentions: Mention[] }) {
  const me = useSession().person.id
  const shown = mentions.filter(({ end }) => end <= text.length)
  return [
    ...shown.flatMap(({ person, start, end }, index) => [
      text.slice(shown[index - 1]?.end ?? 0, start),
      <mark
        key={start}
        className={cx(
          'rounded-sm box-decoration-clone px-0.5 font-medium',
          person === me ? 'bg-accent text-on-accent' : 'bg-accent-soft text-accent',
        )}
      >
        {text.slice(start, end)}
      </mark>,
    ]),
    text.slice(shown.at(-1)?.end ?? 0),
  ]
}
