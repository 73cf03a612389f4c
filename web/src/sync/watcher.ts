import type { Device, Live, Replica } from '@plait/sync'
import type { Command } from './commands'
import { recordsOf } from './replica'

/** Holds open the documents that a computation reads, and says when anything that it read has changed. */
export class Watcher {
  private readonly replicas = new Map<string, Replica>()
  private readonly stops = new Map<Live<unknown>, () => void>()
  private readonly used = new Set<Live<unknown>>()

  constructor(
    private readonly device: Device<Command>,
    private readonly changed: () => void,
  ) {}

  state(doc: string) {
    const replica = this.replicas.get(doc) ?? this.device.open(doc)
    this.replicas.set(doc, replica)
    return this.read(replica.state)
  }

  records<T>(doc: string, name: string) {
    return this.read(recordsOf<T>(this.state(doc).doc, name))
  }

  read<T>(live: Live<T>): T {
    // Each watcher subscribes with a function of its own, as listeners are kept in sets.
    if (!this.stops.has(live))
      this.stops.set(
        live,
        live.subscribe(() => this.changed()),
      )
    this.used.add(live)
    return live.get()
  }

  /** Ends a computation: lets go of whatever it did not read. */
  sweep() {
    for (const [live, stop] of this.stops) {
      if (this.used.has(live)) continue
      stop()
      this.stops.delete(live)
    }
    for (const [doc, replica] of this.replicas) {
      if (this.used.has(replica.state)) continue
      replica.release()
      this.replicas.delete(doc)
    }
    this.used.clear()
  }
}
