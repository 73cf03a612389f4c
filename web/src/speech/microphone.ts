/** The browser's microphone and recorder. */

/** Safari before 18.4 has only MP4. Both formats can be read up to where they were cut off. */
const TYPES = ['audio/webm;codecs=opus', 'audio/mp4', 'audio/ogg;codecs=opus']
const CHUNK_MS = 1000

export type Obstacle = 'insecure' | 'unsupported' | 'refused' | 'missing' | 'busy'

export async function openMicrophone(): Promise<MediaStream | Obstacle> {
  if (!isSecureContext) return 'insecure'
  if (!navigator.mediaDevices || !globalThis.MediaRecorder) return 'unsupported'
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1 } })
  } catch (error) {
    const { name } = error as DOMException
    if (name === 'NotFoundError') return 'missing'
    return name === 'NotReadableError' || name === 'AbortError' ? 'busy' : 'refused'
  }
}

export function closeMicrophone(stream: MediaStream) {
  for (const track of stream.getTracks()) track.stop()
}

export function recorderFor(stream: MediaStream) {
  const mimeType = TYPES.find((type) => MediaRecorder.isTypeSupported(type))
  const recorder = new MediaRecorder(stream, { mimeType, audioBitsPerSecond: 32_000 })
  return {
    type: mimeType ?? '',
    stop: () => recorder.state !== 'inactive' && recorder.stop(),
    /** Ends after the last chunk, also when the microphone is unplugged or taken by a call. */
    run: (onChunk: (chunk: Blob) => void) =>
      new Promise((ended) => {
        recorder.ondataavailable = ({ data }) => data.size && onChunk(data)
        recorder.onstop = ended
        recorder.start(CHUNK_MS)
      }),
  }
}
