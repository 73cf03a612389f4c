/// <reference types="vitest/config" />
import { cp, readdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { brotliCompress, constants, gzip } from 'node:zlib'
import tailwindcss from '@tailwindcss/vite'
import react from '@vitejs/plugin-react'
import { defineConfig, type Plugin, type Rolldown } from 'vite'
import { VitePWA } from 'vite-plugin-pwa'

/** The scripts that every start needs, and those that a chat or a canvas adds. */
const ALWAYS = /(^|\/)(main|panes|react|icons|rolldown-runtime)-.*\.js$/
const CHAT = /(^|\/)(Transcript|Markdown)-.*\.js$/
const CANVAS = /(^|\/)(Canvas|editor)-.*\.js$/

/** The page asks for the app and its font at once, instead of when the entry has run and the first text is laid out. */
function preloadApp(): Plugin {
  const link = (attrs: Record<string, string>) =>
    ({ tag: 'link', attrs: { ...attrs, crossorigin: true }, injectTo: 'head' }) as const
  return {
    name: 'plait:preload-app',
    // With this first line, Chromium compiles a script on another thread as it arrives, and not while drawing.
    generateBundle: {
      order: 'post',
      handler(_options, bundle) {
        for (const [name, chunk] of Object.entries(bundle)) {
          if (chunk.type === 'chunk' && (ALWAYS.test(name) || CHAT.test(name)))
            chunk.code = `//# allFunctionsCalledOnLoad\n${chunk.code}`
        }
      },
    },
    transformIndexHtml: (html, { bundle = {} }) =>
      Object.keys(bundle).flatMap((name) => {
        const href = `/${name}`
        if (name.includes('inter-latin-wght-')) return link({ rel: 'preload', as: 'font', href })
        return ALWAYS.test(name) && !html.includes(name) ? link({ rel: 'modulepreload', href }) : []
      }),
  }
}

/** The files that a first visit stores for offline use. Everything else is stored when it is first used. */
const offline = new Set<string>()

/** The app's own screens are for offline use; a library that loads on demand, such as Mermaid or pdf.js, is not. */
function listOffline(): Plugin {
  return {
    name: 'plait:list-offline',
    generateBundle(_options, bundle) {
      const add = (name: string) => {
        const chunk = bundle[name]
        if (chunk?.type !== 'chunk' || offline.has(name)) return
        offline.add(name)
        for (const sheet of chunk.viteMetadata?.importedCss ?? []) offline.add(sheet)
        for (const imported of chunk.imports) add(imported)
      }
      for (const [name, chunk] of Object.entries(bundle)) {
        if (chunk.type !== 'chunk') continue
        // A chunk that also exports to others has no facade.
        const top = chunk.facadeModuleId ?? chunk.moduleIds.at(-1)
        if (
          chunk.isEntry ||
          /\/web\/src\/(?!markdown\/(?!languages|Markdown)|canvas\/viewers\/Pdf)|workbox-window/.test(
            top ?? '',
          )
        )
          add(name)
      }
    },
  }
}

/** Writes `.br` and `.gz` beside each asset, for the server to send as they are. */
function precompress(): Plugin {
  return {
    name: 'plait:precompress',
    async writeBundle({ dir = '' }) {
      const names = (await readdir(join(dir, 'assets'))).filter((name) => /\.(m?js|css)$/.test(name))
      await Promise.all(
        names.map(async (name) => {
          const path = join(dir, 'assets', name)
          const bytes = await readFile(path)
          // The best quality is some twenty times slower, so only the first load gets it.
          const params = {
            [constants.BROTLI_PARAM_QUALITY]: [ALWAYS, CHAT, CANVAS].some((first) => first.test(name))
              ? 11
              : 5,
          }
          await writeFile(`${path}.br`, await promisify(brotliCompress)(bytes, { params }))
          await writeFile(`${path}.gz`, await promisify(gzip)(bytes, { level: 9 }))
        }),
      )
    },
  }
}

/** The character maps, fonts and decoders that pdf.js fetches by name when a PDF needs them. */
function copyPdfResources(): Plugin {
  const source = dirname(fileURLToPath(import.meta.resolve('pdfjs-dist/package.json')))
  return {
    name: 'plait:pdf-resources',
    async writeBundle({ dir = '' }) {
      const { version } = JSON.parse(await readFile(join(source, 'package.json'), 'utf8'))
      for (const folder of ['cmaps', 'iccs', 'standard_fonts', 'wasm']) {
        await cp(join(source, folder), join(dir, 'assets', `pdfjs-${version}`, folder), {
          recursive: true,
          filter: (path) => !/quickjs|nowasm/i.test(path),
        })
      }
    },
  }
}

/** Whether a file imports a module, directly or through others, and not on demand. */
function imports(file: string, module: string, graph: Rolldown.ChunkingContext): boolean {
  const above = new Set([module])
  for (const id of above) for (const importer of graph.getModuleInfo(id)?.importers ?? []) above.add(importer)
  return [...above].some((id) => id.endsWith(file))
}

/** What a chat shares with a canvas or the sidebar is apart, so that a link to a canvas does not fetch the chat. */
function inBothPanes(module: string, graph: Rolldown.ChunkingContext) {
  const isUnder = (...files: string[]) => files.some((file) => imports(file, module, graph))
  const shared =
    isUnder('/transcript/Transcript.tsx', '/Markdown.tsx') &&
    isUnder('/Canvas.tsx', '/FileSection.tsx', '/Count.tsx')
  return shared && !module.includes('node_modules') ? 'panes' : null
}

const server = 'http://127.0.0.1:8420'

export default defineConfig({
  plugins: [
    react(),
    tailwindcss(),
    listOffline(),
    preloadApp(),
    copyPdfResources(),
    precompress(),
    VitePWA({
      injectRegister: false,
      manifest: {
        name: 'Plait',
        short_name: 'Plait',
        description: 'A workspace where people and agents work in the same documents.',
        theme_color: '#fdfdfc',
        background_color: '#fdfdfc',
        icons: [
          { src: '/icon.svg', sizes: 'any', type: 'image/svg+xml' },
          { src: '/icon-192.png', sizes: '192x192', type: 'image/png' },
          { src: '/icon-maskable.png', sizes: '512x512', type: 'image/png', purpose: 'maskable' },
        ],
      },
      workbox: {
        clientsClaim: true,
        inlineWorkboxRuntime: true,
        importScripts: ['/push.js'],
        globPatterns: ['index.html', 'assets/*.{js,css}', 'assets/inter-{latin,cyrillic}-wght-*.woff2'],
        maximumFileSizeToCacheInBytes: Number.MAX_SAFE_INTEGER,
        manifestTransforms: [
          (entries) => ({
            manifest: entries.filter(({ url }) => offline.has(url) || !/\.(js|css)$/.test(url)),
          }),
        ],
        navigateFallbackDenylist: [/^\/(api|assets|boards|healthz)/],
        runtimeCaching: [
          {
            urlPattern: /\/assets\//,
            handler: 'CacheFirst',
            options: { cacheName: 'on-demand', expiration: { maxEntries: 200 } },
          },
        ],
      },
    }),
  ],
  build: {
    target: ['safari17.4', 'ios17.4', 'chrome125', 'firefox128'],
    outDir: '../server/plait/static',
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      output: {
        // Apart, most icons and shared modules would each be a request, which costs a slow phone more than their bytes.
        codeSplitting: {
          groups: [
            { name: 'index', tags: ['$initial'] },
            { name: 'react', test: /node_modules\/(react|react-dom|scheduler)\// },
            { name: 'icons', test: /lucide-react/ },
            { name: 'main', test: /web\/src\/main\.tsx/ },
            { name: inBothPanes },
            { name: 'Markdown', test: /src\/markdown\/Markdown\.tsx/ },
            { name: 'Transcript', test: /src\/chat\/transcript\/Transcript\.tsx/ },
            { name: 'editor', test: /@codemirror\/(view|language)\/|@lezer\/markdown/ },
          ],
        },
      },
    },
  },
  test: { testTimeout: 60_000 },
  server: { proxy: { '^/(api|boards|healthz|sync)': { target: server, ws: true } } },
})
