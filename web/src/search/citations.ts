import { navigate } from 'wouter/use-browser-location'
import { seek } from './sought'

const MESSAGE = /^\/p\/[0-9a-f-]{36}\/c\/[0-9a-f-]{36}\?message=\d+\.[0-9a-f-]{36}$/

/** Shows the place that a link to a file names, as `#line=12&page=3`. Call it after opening the file. */
export function seekCited(id: string, address: string) {
  const place = new URLSearchParams(address.split('#')[1])
  const number = (name: string) => Math.max(0, Number.parseInt(place.get(name) ?? '', 10) || 0)
  if (number('line')) seek({ id, words: [], line: number('line'), page: number('page') })
}

/** What opens the message that a link names, if it names one. */
export const citedMessage = (address: string) => (MESSAGE.test(address) ? () => navigate(address) : undefined)
