/** The requests that take a recording to the server. Each can be repeated. */

import type { Dictated, Speech } from '../api.generated'
import { api, request } from '../sync/api'
import { preference } from '../ui/preference'
import type { Recording } from './store'

interface Receipt {
  received: number
  chunk_size: number
}

const transcribes = preference('transcribes', false)

/** Waits for the server only if it has not said yes before. With no connection, a recording can still be made. */
export async function canTranscribe(): Promise<boolean> {
  const known = transcribes.get()
  const asked = api<Speech>('GET', '/api/speech').then(
    (speech) => {
      transcribes.set(speech.transcribes)
      return speech.transcribes
    },
    () => true,
  )
  return known || Promise.race([asked, new Promise<boolean>((done) => setTimeout(done, 3000, true))])
}

export async function transcribe({ id, project }: Recording, sound: Blob, signal: AbortSignal) {
  let receipt = await api<Receipt>('POST', '/api/uploads', { id, size: sound.size })
  while (receipt.received < sound.size) {
    const chunk = sound.slice(receipt.received, receipt.received + receipt.chunk_size)
    receipt = await (
      await request('PUT', `/api/uploads/${id}?offset=${receipt.received}`, chunk, signal)
    ).json()
  }
  const response = await request('POST', `/api/dictations/${id}?project=${project}`, undefined, signal)
  return ((await response.json()) as Dictated).text
}

/** The server runs a command once, so the words arrive once however many tabs, reloads and lost replies there are. */
export const addToDraft = ({ id, project, chat, text }: Recording) =>
  api('POST', '/api/commands', { id, type: 'draft.add', project_id: project, for_chat: chat, text })

export const discardUpload = (id: string) => api('DELETE', `/api/dictations/${id}`)
