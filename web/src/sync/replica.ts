import type { Device, Live, Replica, ReplicaState } from '@plait/sync'
import { useLayoutEffect, useMemo, useState } from 'react'
import type * as Y from 'yjs'
import { useDevice } from './account'
import type { Command } from './commands'
import { useLive } from './live'

export type { ReplicaState }

/** A released replica lingers, so it can be read while drawing, which may be abandoned, and held only afterwards. */
function stateOf(device: Device<Command>, id: string): Live<ReplicaState> {
  let replica = device.open(id)
  replica.release()
  return {
    get: () => replica.state.get(),
    subscribe(listener) {
      const held = device.open(id)
      const stop = held.state.subscribe(listener)
      replica = held
      return () => {
        stop()
        held.release()
      }
    },
  }
}

/** Holds a document open, and has its state from the first render on. */
export function useDocument(id: string | null): ReplicaState | undefined {
  const device = useDevice()
  return useLive(useMemo(() => (id ? stateOf(device, id) : null), [device, id]))
}

/** `useDocument` with presence. Both fields are undefined for a null id, and for one render before the first paint. */
export function useReplica(id: string | null): { replica?: Replica; state?: ReplicaState } {
  const device = useDevice()
  const [held, setHeld] = useState<Replica>()
  useLayoutEffect(() => {
    if (!id) return
    const replica = device.open(id)
    setHeld(replica)
    return () => {
      setHeld(undefined)
      replica.release()
    }
  }, [device, id])
  const replica = held?.id === id ? held : undefined
  return { replica, state: useLive(replica?.state) }
}

const parsed = new WeakMap<Y.Map<string>, Live<ReadonlyMap<string, unknown>>>()

/** A root map of JSON records. A record is parsed once, and keeps its identity until it changes. */
export function recordsOf<T>(doc: Y.Doc, name: string): Live<ReadonlyMap<string, T>> {
  const map = doc.getMap<string>(name)
  let live = parsed.get(map)
  if (!live) {
    let records = new Map([...map].map(([key, json]) => [key, JSON.parse(json)]))
    const listeners = new Set<() => void>()
    map.observe((event) => {
      records = new Map(records)
      for (const key of event.keysChanged) {
        const json = map.get(key)
        if (json === undefined) records.delete(key)
        else records.set(key, JSON.parse(json))
      }
      for (const listener of listeners) listener()
    })
    live = {
      get: () => records,
      subscribe(listener) {
        listeners.add(listener)
        return () => listeners.delete(listener)
      },
    }
    parsed.set(map, live)
  }
  return live as Live<ReadonlyMap<string, T>>
}

const NONE: ReadonlyMap<string, never> = new Map<string, never>()

export function useRecords<T>(doc: Y.Doc | undefined, name: string): ReadonlyMap<string, T> {
  return useLive(doc && recordsOf<T>(doc, name)) ?? NONE
}

/** One record of a map. A change to the others draws nothing. */
export function useRecord<T>(doc: Y.Doc | undefined, name: string, key = ''): T | undefined {
  const records = doc && recordsOf<T>(doc, name)
  return useLive(records && { subscribe: records.subscribe, get: () => records.get().get(key) })
}
