import type { Session } from '../api.generated'

/** What the keychain holds, as JSON. The session is there because the system may clear the web view's own storage. */
export interface Credentials {
  server: string
  token: string
  pass: string
  session: Session
}

export const credentialsIn = (secret: string): Credentials | null => JSON.parse(secret || 'null')
