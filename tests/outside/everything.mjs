// The protocol's reference server over HTTP. By itself it would listen on every interface.
import { Server } from 'node:net'

const listen = Server.prototype.listen
Server.prototype.listen = function () {
  return listen.call(this, 0, '127.0.0.1', () => process.stderr.write(`port ${this.address().port}\n`))
}
await import('@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js')
