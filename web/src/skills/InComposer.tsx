import { Star } from 'lucide-react'
import { useEffect } from 'react'
import type { SlashCommand } from '../chat/composer/suggestions'
import { ICONS, isOffered, useSkills } from './skills'
import { useStrings } from './strings'

const SUGGESTED = 6

interface Props {
  project: string
  /** Whether the chat is empty, and so suggests skills. */
  suggests: boolean
  /** Gets what `/` can offer. */
  onListed(commands: SlashCommand[]): void
  onChoose(name: string): void
}

export function InComposer({ project, suggests, onListed, onChoose }: Props) {
  const t = useStrings()
  const { skills } = useSkills(project)
  useEffect(() => {
    onListed(
      skills.filter(isOffered).map(({ name, kind, favourite, description, hint }) => ({
        name,
        icon: favourite ? Star : ICONS[kind],
        note: [hint, description].filter(Boolean).join(' · '),
      })),
    )
  }, [skills, onListed])
  if (!suggests) return null
  const shown = skills.filter((it) => isOffered(it) && (it.kind === 'skill' || it.favourite))
  return (
    <ul
      aria-label={t.suggested}
      className="flex squeezed:hidden gap-1.5 p-0.5 max-md:order-first max-md:overflow-x-auto md:mt-1 md:flex-wrap md:justify-center"
    >
      {shown.slice(0, SUGGESTED).map(({ name, title, kind, favourite, description }) => {
        const Icon = favourite ? Star : ICONS[kind]
        return (
          <li key={name}>
            <button
              type="button"
              title={description}
              onClick={() => onChoose(name)}
              className="flex h-8 max-w-56 items-center gap-1.5 rounded-full border px-3 text-muted hover:bg-hover hover:text-ink"
            >
              <Icon aria-hidden className={favourite ? 'size-3.5 fill-current text-accent' : 'size-3.5'} />
              <span className="truncate">{title}</span>
            </button>
          </li>
        )
      })}
    </ul>
  )
}
