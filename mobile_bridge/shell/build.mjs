/** Makes the folder that the app carries: `node build.mjs [BUILT WEB APP] [FOLDER]`. */

import { cp, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { build } from 'vite'

const here = import.meta.dirname
const [web = join(here, '../../server/plait/static'), out = join(here, 'public')] = process.argv.slice(2)

// No server sends this page a policy, and the server that it calls is not known until it is paired.
const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob: https: http:",
  'media-src blob: https: http:',
  "connect-src 'self' blob: https: http: wss: ws:",
  "font-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
].join('; ')
const FOR_SERVERS = /\.(br|gz|inputs|webmanifest)$|\/(sw|push)\.js$/

await rm(out, { recursive: true, force: true })
await cp(web, out, { recursive: true, filter: (path) => !FOR_SERVERS.test(path) })
const page = (await readFile(join(web, 'index.html'), 'utf8'))
  .replace(/<link rel="manifest"[^>]*>/, '')
  .replace(/<meta charset[^>]*>/, `$&<meta http-equiv="Content-Security-Policy" content="${POLICY}" />`)
await writeFile(join(out, 'index.html'), page)

await build({
  configFile: false,
  root: here,
  publicDir: false,
  logLevel: 'warn',
  build: {
    outDir: out,
    emptyOutDir: false,
    lib: {
      entry: 'src/background.ts',
      formats: ['iife'],
      name: 'background',
      fileName: () => 'background.js',
    },
  },
})
