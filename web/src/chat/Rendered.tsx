import { deferred } from '../ui/deferred'

/** Markdown or, while its renderer is out of reach, the text as it was written. */
export const Rendered = deferred(
  async () => (await import('../markdown/Markdown')).Markdown,
  ({ text }) => <p className="wrap-anywhere whitespace-pre-wrap">{text}</p>,
)
