/// <reference lib="esnext.typedarrays" />
/** A bare JavaScriptCore context has the language and nothing else. This adds what the sync client's libraries use. */

import { host } from './host.ts'

const CHARACTERS_AT_ONCE = 8192

class TextEncoder {
  encode(text = ''): Uint8Array {
    const bytes = unescape(encodeURIComponent(text.toWellFormed()))
    return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))
  }

  encodeInto(text: string, target: Uint8Array) {
    const bytes = this.encode(text)
    target.set(bytes)
    return { read: text.length, written: bytes.length }
  }
}

class TextDecoder {
  decode(bytes = new Uint8Array()): string {
    let text = ''
    for (let start = 0; start < bytes.length; start += CHARACTERS_AT_ONCE) {
      text += String.fromCharCode(...bytes.subarray(start, start + CHARACTERS_AT_ONCE))
    }
    return decodeURIComponent(escape(text))
  }
}

function getRandomValues<T extends ArrayBufferView>(array: T): T {
  const bytes = Uint8Array.fromBase64(host('random', [`${array.byteLength}`]))
  new Uint8Array(array.buffer, array.byteOffset).set(bytes)
  return array
}

Object.assign(globalThis, {
  TextEncoder,
  TextDecoder,
  crypto: { getRandomValues },
  performance: { now: Date.now },
  queueMicrotask: (action: () => void) => void Promise.resolve().then(action),
  // The client's timers batch writes and repeat failures. An exchange writes at its end, and the next one repeats.
  setTimeout: () => 0,
  clearTimeout: () => {},
})
