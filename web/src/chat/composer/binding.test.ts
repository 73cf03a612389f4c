import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { Binding } from './binding'

class Field extends EventTarget {
  value = ''
  selectionStart = 0
  selectionEnd = 0
  selectionDirection = 'none' as const

  setSelectionRange(start: number, end: number) {
    this.selectionStart = start
    this.selectionEnd = end
  }

  type(start: number, end: number, text: string) {
    this.value = this.value.slice(0, start) + text + this.value.slice(end)
    this.setSelectionRange(start + text.length, start + text.length)
    this.fire('input')
  }

  fire(name: string) {
    this.dispatchEvent(new Event(name))
  }
}

function bound(initial: string) {
  const [here, there] = [new Y.Doc(), new Y.Doc()]
  here.on('update', (update) => Y.applyUpdate(there, update))
  there.on('update', (update) => Y.applyUpdate(here, update))
  const remote = there.getText('content')
  remote.insert(0, initial)
  const field = new Field()
  new Binding(field, here.getText('content'), () => {})
  return { field, remote }
}

test('the caret stays with its text when text arrives before or after it', () => {
  const { field, remote } = bound('one three')
  field.setSelectionRange(4, 4)
  remote.insert(0, 'zero ')
  remote.insert(remote.length, ' four')
  field.type(field.selectionStart, field.selectionEnd, 'two ')
  expect(remote.toString()).toBe('zero one two three four')
})

test('a draft that arrives key by key is typed on at its end', () => {
  const { field, remote } = bound('')
  for (const key of 'one ') remote.insert(remote.length, key)
  field.type(field.selectionStart, field.selectionEnd, 'two')
  expect(remote.toString()).toBe('one two')
})

test('replacing an emoji with one that shares half of its pair keeps both whole', () => {
  const { field, remote } = bound('a😀b')
  field.type(1, 3, '😁')
  expect(remote.toString()).toBe('a😁b')
  field.type(1, 3, '🈁')
  expect(remote.toString()).toBe('a🈁b')
})

test('a change that arrives during a composition waits for its end, and both are kept', () => {
  const { field, remote } = bound('say ')
  field.fire('compositionstart')
  field.type(4, 4, 'ni😀')
  remote.insert(0, 'please ')
  remote.insert(12, '!')
  expect(field.value).toBe('say ni😀')
  field.type(4, 8, '你')
  field.fire('compositionend')
  expect([field.value, remote.toString()]).toEqual(['please say 你!', 'please say 你!'])
  expect(field.selectionEnd).toBe(12)
})

test('random typing on both sides, with compositions, leaves equal and well-formed text', () => {
  let seed = 1
  const below = (n: number) => {
    seed = (seed * 48271) % 2147483647
    return seed % n
  }
  const edit = (text: string): [number, number, string] => {
    const characters = [...text]
    const start = below(characters.length + 1)
    const offset = (count: number) => characters.slice(0, count).join('').length
    return [offset(start), offset(start + below(3)), ['', 'a', 'aa', 'я', '😀', '😁😀', '🈁'][below(7)] ?? '']
  }
  const { field, remote } = bound('')
  for (let round = 0; round < 500; round++) {
    const composes = below(2)
    if (composes) field.fire('compositionstart')
    for (let step = 0; step < 3; step++) {
      if (below(2)) field.type(...edit(field.value))
      else {
        const [start, end, text] = edit(remote.toString())
        remote.delete(start, end - start)
        remote.insert(start, text)
      }
    }
    if (composes) field.fire('compositionend')
    expect(field.value).toBe(remote.toString())
    expect(field.value).toMatch(/^[aя😀😁🈁]*$/u)
  }
})
