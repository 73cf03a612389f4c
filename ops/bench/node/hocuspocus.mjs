// Hocuspocus in memory, which is its default. An argument sets the milliseconds for which it gathers updates.
import { Server } from '@hocuspocus/server'

const tuning = process.argv[2] ? { flushDelay: Number(process.argv[2]) } : {}
await new Server({
  address: process.env.HOST,
  port: Number(process.env.PORT),
  quiet: true,
  ...tuning,
}).listen()
