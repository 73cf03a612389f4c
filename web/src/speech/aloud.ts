/** Reads a text with the browser's voices. */

import { language } from '../i18n/language'
import { toast } from '../ui/toast'
import { piecesOf } from './spoken'
import { useStrings } from './strings'

const baseOf = (tag: string) => tag.toLowerCase().split(/[-_]/)[0]

/** A voice on the device comes first, since any other sends the text to the browser's maker. */
export function voiceFor(wanted: string, voices: SpeechSynthesisVoice[], preferred: readonly string[]) {
  const merit = ({ localService, default: usual, lang, name, voiceURI }: SpeechSynthesisVoice) =>
    16 * +localService +
    // Apple lists its joke and robot voices among the rest.
    8 * +!/speech\.synthesis\.voice|eloquence/.test(voiceURI) +
    4 * +/premium|enhanced|natural/i.test(`${name} ${voiceURI}`) +
    2 * +preferred.includes(lang) +
    +usual
  return voices.filter(({ lang }) => baseOf(lang) === baseOf(wanted)).sort((a, b) => merit(b) - merit(a))[0]
}

/** Chromium lists its voices a moment after it is first asked. */
async function listVoices() {
  if (!speechSynthesis.getVoices().length) {
    await new Promise((listed) => {
      speechSynthesis.addEventListener('voiceschanged', listed, { once: true })
      setTimeout(listed, 1500)
    })
  }
  return speechSynthesis.getVoices()
}

/** A browser fires no events for an utterance that nothing refers to. */
const speaking = new Set<SpeechSynthesisUtterance>()

/** Resolves with the error, if there was one. */
function say(text: string, voice: SpeechSynthesisVoice, signal: AbortSignal) {
  const utterance = Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang })
  speaking.add(utterance)
  return new Promise<string | undefined>((done) => {
    utterance.onend = signal.onabort = () => done(undefined)
    utterance.onerror = ({ error }) => done(error)
    speechSynthesis.speak(utterance)
  }).finally(() => speaking.delete(utterance))
}

export async function read(markdown: string, signal: AbortSignal) {
  const t = useStrings.get()
  const pieces = piecesOf(markdown, navigator.language)
  if (!pieces.length) return toast(t.nothingToRead)
  const voices = await listVoices()
  if (!voices.length) return toast(t.noVoices)
  for (const piece of pieces) {
    if (signal.aborted) return
    const voice = voiceFor(piece.language, voices, navigator.languages)
    if (!voice) {
      toast(t.noVoice(new Intl.DisplayNames(language.get(), { type: 'language' }).of(piece.language) ?? ''))
      continue
    }
    const error = await say(piece.text, voice, signal)
    if (error) return error === 'interrupted' || error === 'canceled' ? undefined : toast(t.readingFailed)
  }
}
