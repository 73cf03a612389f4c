import { api } from '../sync/api'

const KEY = 'plait.journey'

/** Where this tab left for the provider's page, and where it goes once it is signed in. */
export function journey(): { from: string; next: string } {
  return JSON.parse(sessionStorage.getItem(KEY) ?? 'null') ?? { from: '/', next: '/' }
}

export async function depart(purpose: { invitation?: string; link?: boolean }, next?: string) {
  const { url } = await api<{ url: string }>('POST', '/api/oidc/begin', purpose)
  const from = location.pathname + location.search + location.hash
  sessionStorage.setItem(KEY, JSON.stringify({ from, next: next ?? from }))
  location.assign(url)
}
