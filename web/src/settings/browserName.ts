// In order: each browser also names those that it descends from, and a phone names a desktop system.
const BROWSERS = {
  Plait: /^PlaitApp /,
  Edge: /Edg(A|iOS)?\//,
  Opera: /OPR\//,
  Yandex: /YaBrowser\//,
  Firefox: /Firefox\/|FxiOS\//,
  Chrome: /Chrome\/|CriOS\//,
  Safari: /Safari\//,
}
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  macOS: /Macintosh/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
}

/** Such as "Safari · iPhone". Anything else goes by the first word that it calls itself. */
export function describeBrowser(userAgent: string) {
  const found = [BROWSERS, SYSTEMS].flatMap(
    (names) => Object.entries(names).find(([, pattern]) => pattern.test(userAgent))?.[0] ?? [],
  )
  return found.join(' · ') || userAgent.split(' ')[0]
}
