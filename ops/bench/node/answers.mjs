// Plays both ends of a chat server, the model and the devices, so that one clock times every token.
// Prints one line of JSON.
import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { decode, encode } from '@msgpack/msgpack'
import * as Y from 'yjs'
import {
  command,
  connect,
  finish,
  HOST,
  inBatches,
  now,
  options,
  post,
  quantile,
  range,
  receives,
  recording,
  sample,
} from './common.mjs'

const TOKEN_MS = 20
const word = (n) => `w${String(n).padStart(4, '0')} `
const chunk = (delta, finish_reason = null) => {
  const choices = [{ index: 0, delta, finish_reason }]
  return `data: ${JSON.stringify({ id: 'answer', object: 'chat.completion.chunk', model: 'scripted', choices })}\n\n`
}
const chunks = range(options.tokens).map((n) => chunk({ content: word(n) }))

const questions = new Map()
const streaming = new Set()
let mostAtOnce = 0

function pace() {
  for (const question of streaming) {
    const { response, began, tokens } = question
    while (question.sent < tokens && began + question.sent * TOKEN_MS <= now())
      response.write(chunks[question.sent++])
    if (question.sent < tokens) continue
    response.end(`${chunk({}, 'stop')}data: [DONE]\n\n`)
    streaming.delete(question)
  }
}

const model = createServer(async (request, response) => {
  const body = await readText(request)
  if (request.method === 'GET') {
    response.setHeader('content-type', 'application/json')
    return response.end(JSON.stringify({ object: 'list', data: [{ id: 'scripted', object: 'model' }] }))
  }
  response.setHeader('content-type', 'text/event-stream')
  const question = questions.get(body.match(/question-\d+/g)?.at(-1))
  if (!question) return response.end(`${chunk({ content: 'Hello' }, 'stop')}data: [DONE]\n\n`)
  streaming.add(Object.assign(question, { response, began: now(), sent: 0 }))
  mostAtOnce = Math.max(mostAtOnce, streaming.size)
  pace()
})
await once(model.listen({ host: HOST, port: options.modelPort, backlog: 4096 }), 'listening')
setInterval(pace, 1)

// Each of these opens a chat. `ask` sends a message, and `text` is the answer as the device has it.
async function plait() {
  const [project, chat] = [randomUUID(), randomUUID()]
  await command('project.create', { project_id: project, name: 'Benchmark' })
  await command('chat.create', { chat_id: chat, project_id: project })
  await command('chat.rename', { chat_id: chat, title: 'Benchmark' })
  // A page can be opened once it has a message, so each chat starts with one exchange.
  await command('message.send', { chat_id: chat, text: 'Hello' })
  const device = await connect(`sync?token=${options.token}`)
  const page = `page:${chat}:0`
  device.socket.send(encode({ type: 'subscribe', docs: [{ doc: `chat:${chat}` }, { doc: page }] }))
  const isDone = (frame) =>
    frame.includes('"role":"assistant","author":{"id":"agent","name":"Plait"},"status":"done"')
  await receives(device, isDone)
  const earlier = device.frames.splice(0)
  device.arrivals.length = 0
  return {
    device,
    ask: (text) => command('message.send', { chat_id: chat, text }),
    isDone,
    text() {
      const doc = new Y.Doc()
      for (const frame of [...earlier, ...device.frames].map((data) => decode(data)))
        if (frame.doc === page) Y.applyUpdate(doc, frame.update)
      const parts = [...doc.getMap('parts')].map(([key, part]) => JSON.parse(part).text + doc.getText(key))
      return parts.find((part) => part.startsWith(word(0)))
    },
  }
}

// Open WebUI sends every event to all of a person's sockets, so its chats share one. That can only flatter it.
const listeners = new Map()
async function signInToOpenWebUI() {
  const device = await connect('ws/socket.io/?EIO=4&transport=websocket')
  const { socket } = device
  const token = options.token
  socket.on('message', (data) => {
    if (data.length === 1) socket.send('3')
    listeners.get(`${data}`.match(/"message_id": ?"(.+?)"/)?.[1])?.emit('message', data)
  })
  await receives(device, (frame) => `${frame}`.startsWith('0'))
  socket.send(`40${JSON.stringify({ token })}`)
  const { sid } = JSON.parse((await receives(device, (frame) => `${frame}`.startsWith('40'))).subarray(2))
  socket.send(`421${JSON.stringify(['user-join', { auth: { token } }])}`)
  await receives(device, (frame) => `${frame}`.startsWith('431'))
  return sid
}
const sid = options.protocol === 'openWebUI' && (await signInToOpenWebUI())

async function openWebUI() {
  const [id, asking] = [randomUUID(), randomUUID()]
  const device = recording(new EventEmitter())
  listeners.set(id, device.socket)
  const chat = { title: 'Benchmark', models: ['scripted'] }
  const { id: chat_id } = await post('/api/v1/chats/new', { chat })
  return {
    device,
    ask: (content) =>
      post('/api/chat/completions', {
        stream: true,
        model: 'scripted',
        session_id: sid,
        chat_id,
        id,
        message_ids: [{ model_id: 'scripted', message_id: id, modelIdx: 0 }],
        parent_id: null,
        user_message: { id: asking, parentId: null, childrenIds: [id], role: 'user', content },
        background_tasks: {},
      }),
    isDone: (frame) => frame.includes('"done":true'),
    text: () =>
      device.frames.map((frame) => JSON.parse(frame.subarray(2))[1].data?.data?.delta ?? '').join(''),
  }
}

// Asks `count` questions, spread over `rampMs`, and returns when each token was due and when it came.
async function converse(count, tokens, rampMs) {
  const chats = await inBatches(range(count), { plait, openWebUI }[options.protocol])
  await sleep(100)
  const from = sample()
  const late = () => finish({ overloaded: 'The answers are 10 s late.' })
  const deadline = setTimeout(late, rampMs + tokens * TOKEN_MS + 10_000)
  const asked = await Promise.all(
    chats.map(async (chat, n) => {
      await sleep((n * rampMs) / count)
      const [name, question] = [`question-${questions.size}`, { tokens, at: now() }]
      questions.set(name, question)
      await chat.ask(name).catch((error) => finish({ overloaded: error.message }))
      let whole = false
      await receives(chat.device, (frame) => {
        whole ||= frame.includes(word(tokens - 1))
        return whole && chat.isDone(frame)
      })
      return question
    }),
  )
  const to = sample()
  clearTimeout(deadline)
  const [lags, firsts] = [[], []]
  for (const [n, { device, text }] of chats.entries()) {
    if (text() !== range(tokens).map(word).join(''))
      throw new Error(`A device has the wrong answer: ${text()}`)
    let seen = 0
    for (const [i, frame] of device.frames.entries()) {
      const reached =
        Number(
          frame
            .toString('latin1')
            .match(/w\d{4} /g)
            ?.at(-1)
            .slice(1),
        ) + 1
      if (!seen && reached) firsts.push(device.arrivals[i] - asked[n].at)
      for (; seen < reached; seen++) lags.push(device.arrivals[i] - asked[n].began - seen * TOKEN_MS)
    }
  }
  return {
    cpuUs: (1000 * (to.server - from.server)) / (count * tokens),
    lagMs: quantile(lags, 0.99),
    firstMs: quantile(firsts, 0.5),
    mostAtOnce,
    generator: (to.generator - from.generator) / (to.at - from.at),
  }
}

await converse(10, 5, 0)
mostAtOnce = 0
finish(await converse(options.count, options.tokens, options.rampMs))
