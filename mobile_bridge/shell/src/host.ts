/** The one function that Background.swift gives the script. Every call blocks until it has its answer. */
export interface Host {
  (name: 'sql', args: [database: string, statements: string]): string
  (name: 'readSecret', args: []): string
  /** The answer is the status, a space and the body. Both bodies are in base64. */
  (name: 'post', args: [url: string, token: string, body: string]): string
  /** In base64. */
  (name: 'random', args: [bytes: string]): string
  (name: 'finish', args: [report: string]): string
}

export const { host } = globalThis as unknown as { host: Host }
