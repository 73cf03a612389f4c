// An OpenID Connect provider on loopback. It prints its address, and signs in whoever names an account.
import { generateKeyPairSync } from 'node:crypto'
import { createServer } from 'node:http'
import Provider from 'oidc-provider'

const [secret, ...redirects] = process.argv.slice(2)
const server = createServer()
await new Promise((listening) => server.listen(0, '127.0.0.1', listening))
const issuer = `http://127.0.0.1:${server.address().port}`

const newKey = (half) => ({
  ...generateKeyPairSync('rsa', { modulusLength: 2048 })[half].export({ format: 'jwk' }),
  kid: 'key',
})
const removed = new Set()
const provider = new Provider(issuer, {
  clients: [
    {
      client_id: 'plait',
      client_secret: secret,
      redirect_uris: redirects,
      grant_types: ['authorization_code', 'refresh_token'],
    },
  ],
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
  pkce: { required: () => true },
  jwks: { keys: [newKey('privateKey')] },
  cookies: { keys: [secret] },
  claims: { openid: ['sub'], profile: ['name'] },
  // An account is written as "subject/name".
  findAccount: (_, id) =>
    removed.has(id) ? undefined : { accountId: id, claims: () => ({ sub: id, name: id.split('/')[1] }) },
  // The built-in pages load fonts from the internet.
  features: { devInteractions: { enabled: false } },
  renderError(context, error) {
    context.body = error
  },
})

async function interact(request, response, account) {
  if (!account) {
    response.setHeader('content-type', 'text/html')
    return response.end('<form><label>Account <input name="account"></label></form>')
  }
  const grant = new provider.Grant({ accountId: account, clientId: 'plait' })
  grant.addOIDCScope('openid profile')
  const result = { login: { accountId: account }, consent: { grantId: await grant.save() } }
  await provider.interactionFinished(request, response, result)
}

const serve = provider.callback()
let wrongKey = false
server.on('request', (request, response) => {
  const { pathname, searchParams } = new URL(request.url, issuer)
  if (pathname.startsWith('/interaction/')) return interact(request, response, searchParams.get('account'))
  if (pathname === '/remove') return response.end(String(removed.add(searchParams.get('account')).size))
  if (pathname === '/publish-a-wrong-key-once') {
    wrongKey = true
    return response.end()
  }
  if (pathname !== '/jwks' || !wrongKey) return serve(request, response)
  wrongKey = false
  response.end(JSON.stringify({ keys: [newKey('publicKey')] }))
})
console.log(`Listening at ${issuer}`)
