/** What the shell runs, without a web view, when the system wakes it or when it leaves the screen. */

import './surroundings.ts'
import { type Exchanged, exchange } from '@plait/sync/exchange'
import { SqliteStore, type Transact } from '@plait/sync/sqlite'
import { credentialsIn } from '../../../web/src/shell/keychain.ts'
import { recent } from '../../../web/src/sync/recent.ts'
import { host } from './host.ts'

async function run(): Promise<Exchanged | { end: 'unpaired' }> {
  const credentials = credentialsIn(host('readSecret', []))
  if (!credentials) return { end: 'unpaired' }
  const person = credentials.session.person.id
  const transact: Transact = async (statements) =>
    JSON.parse(host('sql', [person, JSON.stringify(statements)]))
  return exchange({
    url: `${credentials.server.replace('http', 'ws')}/sync`,
    person,
    token: credentials.token,
    store: new SqliteStore(transact, { files: false }),
    async post(url, token, body) {
      const [status, answer = ''] = host('post', [url, token, body.toBase64()]).split(' ')
      return { status: Number(status), body: Uint8Array.fromBase64(answer) }
    },
    wanted(read) {
      const records = (doc: string, name: string) =>
        new Map([...read(doc).getMap<string>(name)].map(([key, json]) => [key, JSON.parse(json)]))
      return ['site', ...recent(person, records).docs]
    },
  })
}

void run()
  .catch((error: Error) => ({ end: 'failed', error: `${error}\n${error.stack}` }))
  .then((report) => host('finish', [JSON.stringify(report)]))
