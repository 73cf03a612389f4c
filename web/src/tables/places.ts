/** A place is a hexadecimal fraction, so there is always one between two others. The server's twin is `places.py`. */

const DIGITS = 8
const FIRST = '4'
const STRIDE = 4096n

/** Places that stay together when someone else inserts at the same spot. An empty bound is open. */
export function between(low = '', high = '', count = 1): string[] {
  const start = oneBetween(low || (high ? '' : FIRST), high)
  const digits = count.toString(16).length
  if (count === 1) return [start]
  return Array.from({ length: count }, (_, index) => start + (index + 1).toString(16).padStart(digits, '0'))
}

function oneBetween(low: string, high: string): string {
  for (let digits = DIGITS; digits <= Math.max(DIGITS, low.length, high.length) + 3; digits += 2) {
    const whole = (place: string) => BigInt(`0x${place.slice(0, digits).padEnd(digits, '0')}`)
    const [floor, ceiling] = [whole(low), high ? whole(high) : 16n ** BigInt(digits)]
    const half = (ceiling - floor) / 2n
    const room = Number(half < STRIDE ? half : STRIDE)
    if (room < 16) continue
    const step = BigInt(room - Math.floor((Math.random() * room) / 2))
    return (low ? floor + step : ceiling - step).toString(16).padStart(digits, '0')
  }
  // Two devices picked the same place.
  return `${low}8`
}
