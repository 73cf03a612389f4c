/** Where the server is. In a browser it is the page's own origin; the native shell has one that it was paired with. */

import type { DeviceOptions } from '@plait/sync'

export interface Paired {
  server: string
  token: string
  /** Reads files, for the addresses of images and players, which cannot carry a header. */
  pass: string
  /** What a device needs in place of the browser's own parts. */
  parts?(person: string): Partial<DeviceOptions>
}

let paired: Paired | null = null

export function reach(next: Paired | null) {
  paired = next
}

/** For links that other people open. */
export const serverOrigin = () => paired?.server ?? location.origin

export const deviceOptions = (person: string): DeviceOptions => ({
  url: `${serverOrigin().replace('http', 'ws')}/sync`,
  person,
  token: paired?.token,
  ...paired?.parts?.(person),
})

/** `fetch`, for a path on the server or an address from `mediaUrl`. */
export function serverFetch(address: string, init: RequestInit = {}): Promise<Response> {
  if (!paired) return fetch(address, init)
  const url = new URL(address, paired.server)
  const headers = new Headers(init.headers)
  if (url.origin === paired.server) headers.set('Authorization', `Bearer ${paired.token}`)
  return fetch(url, { ...init, headers })
}

/** The address at which an element loads a path whose route takes a pass. */
export function mediaUrl(path: string): string {
  if (!paired) return path
  const url = new URL(path, paired.server)
  url.searchParams.set('pass', paired.pass)
  return url.href
}
