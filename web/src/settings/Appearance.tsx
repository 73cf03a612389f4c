import { type Language, language } from '../i18n/language'
import { useLive } from '../sync/live'
import type { Preference } from '../ui/preference'
import { Segments } from '../ui/Segments'
import { theme } from '../ui/theme'
import { Row, Rows, Section } from './layout'
import { useStrings } from './strings'

const LANGUAGES: Record<Language, string> = { en: 'English', ru: 'Русский' }

function Choice<T extends string>(props: { label: string; of: Preference<T>; options: Record<T, string> }) {
  return (
    <Row title={props.label}>
      <Segments
        label={props.label}
        options={props.options}
        value={useLive(props.of)}
        onChange={props.of.set}
      />
    </Row>
  )
}

export function Appearance() {
  const t = useStrings()
  return (
    <Section title={t.sections.appearance} text={t.appearanceText}>
      <Rows>
        <Choice label={t.language} of={language} options={LANGUAGES} />
        <Choice label={t.theme} of={theme} options={t.themes} />
      </Rows>
    </Section>
  )
}
