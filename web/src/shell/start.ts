import { SqliteStore, type Transact } from '@plait/sync/sqlite'
import { navigate } from 'wouter/use-browser-location'
import { remembered } from '../sync/account'
import { reach } from '../sync/server'
import { credentialsIn } from './keychain'
import type { Plugin } from './native'
import { receive } from './sharing'

/** Nothing freezes this store as a tab can freeze a browser's, and reading a large file from it takes seconds. */
const STORE_PATIENCE_MS = 60_000

/** Points the app at the paired server and at the shell's storage, before anything is drawn. */
export async function start(native: Plugin) {
  // If the keychain cannot be read, the app must not open an account on the web view's own store.
  remembered.set(null)
  const credentials = credentialsIn((await native.readSecret()).value)
  remembered.set(credentials?.session ?? null)
  native.addListener('open', ({ url }) => open(url))
  if (!credentials) return

  const parts = (database: string) => {
    const transact: Transact = async (statements) =>
      JSON.parse((await native.sql({ database, statements: JSON.stringify(statements) })).rows)
    const store = new SqliteStore(transact, { files: true })
    return { store, lock: null, timing: { store: STORE_PATIENCE_MS } }
  }
  reach({ ...credentials, parts })
  remembered.subscribe(() => {
    const session = remembered.get()
    void native.writeSecret({ value: session ? JSON.stringify({ ...credentials, session }) : '' })
  })
}

function open(address: string) {
  if (/^\/(?![/\\])/.test(address)) return navigate(address)
  const url = URL.parse(address)
  if (url?.protocol === 'file:') receive(url)
  else if (url?.protocol === 'plait:' && url.host === 'pair') navigate(`/pair${url.search}`)
}
