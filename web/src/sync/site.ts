import type { Choices, LocalStatus, Model, Retention } from '../api.generated'
import { useDocument, useRecords } from './replica'

const NO_CHOICES: Choices = { default: null, fallback: null, light: null }

export function useSite() {
  const state = useDocument('site')
  return {
    ready: state?.ready ?? false,
    models: useRecords<Model>(state?.doc, 'models'),
    choices: useRecords<Choices>(state?.doc, 'choices').get('choices') ?? NO_CHOICES,
    retention: useRecords<Retention>(state?.doc, 'retention').get('retention'),
    local: useRecords<LocalStatus>(state?.doc, 'local').get('local'),
  }
}
