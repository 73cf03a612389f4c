/** The native shell's one plugin, which mobile_bridge/shell implements in Swift. In a browser there is none. */

export interface Plugin {
  /** `statements` and `rows` are JSON. */
  sql(call: { database: string; statements: string }): Promise<{ rows: string }>
  /** The keychain's one item. An empty value stands for none. */
  readSecret(): Promise<{ value: string }>
  writeSecret(call: { value: string }): Promise<void>
  /** Apple's token for this device. It is empty while notifications are not allowed; `ask` asks the person. */
  pushToken(call: { ask: boolean }): Promise<{ token: string }>
  /** Downloads an address, and offers the file in the share sheet. */
  share(call: { url: string; name: string }): Promise<void>
  /** `url` is a `plait:` link, a file that another app shared, or the path that a notification names. */
  addListener(event: 'open', listener: (opened: { url: string }) => void): void
}

interface Bridge {
  Plugins: { Shell?: Plugin }
  convertFileSrc(url: string): string
}

export const bridge = (globalThis as { Capacitor?: Bridge }).Capacitor
export const native = bridge?.Plugins.Shell
