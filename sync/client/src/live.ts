/** A value that changes. `get` is stable between changes, and both functions are bound. */
export interface Live<T> {
  get(): T
  subscribe(listener: () => void): () => void
}

export class Cell<T extends object> implements Live<T> {
  #value: T
  #listeners = new Set<() => void>()

  constructor(value: T) {
    this.#value = value
  }

  get = (): T => this.#value

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  set(value: T): void {
    this.#value = value
    for (const listener of [...this.#listeners]) listener()
  }

  /** Changes some fields, and tells nobody if they already have these values. */
  patch(fields: Partial<T>): void {
    const names = Object.keys(fields) as (keyof T)[]
    if (names.some((name) => fields[name] !== this.#value[name])) this.set({ ...this.#value, ...fields })
  }
}
