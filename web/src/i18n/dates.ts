const made = new Map<string, Intl.DateTimeFormat>()

/** Making a format takes far longer than using it, so each is made once. */
export function dateFormat(locale: string, options: Intl.DateTimeFormatOptions) {
  const key = JSON.stringify([locale, options])
  const format = made.get(key) ?? new Intl.DateTimeFormat(locale, options)
  made.set(key, format)
  return format
}
