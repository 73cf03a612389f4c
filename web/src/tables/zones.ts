/** Clock times in a named time zone. A clock time is written as in `2027-01-31T14:30:00`. */

const clocks = new Map<string, Intl.DateTimeFormat>()

export const ownZone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone

function offsetMinutes(instant: number, timeZone: string): number {
  const clock =
    clocks.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' })
  clocks.set(timeZone, clock)
  const [, sign, hours = 0, minutes = 0] = /GMT([-+−])(\d+):(\d+)/.exec(clock.format(instant)) ?? []
  return (sign === '+' ? 1 : -1) * (Number(hours) * 60 + Number(minutes))
}

export const clockAt = (instant: number, zone: string) =>
  new Date(instant + offsetMinutes(instant, zone) * 60_000).toISOString().slice(0, 19)

/** A clock time with its offset. Around a change of the clocks, the offset from before it counts. */
export function withOffset(clock: string, zone: string): string {
  const asUtc = Date.parse(`${clock}Z`)
  const [before = 0, after = 0] = [-1, 1].map((days) => offsetMinutes(asUtc + days * 86_400_000, zone))
  const holds = (offset: number) => offsetMinutes(asUtc - offset * 60_000, zone) === offset
  const offset = holds(before) || !holds(after) ? before : after
  const two = (n: number) => String(Math.floor(n)).padStart(2, '0')
  return `${clock}${offset < 0 ? '-' : '+'}${two(Math.abs(offset) / 60)}:${two(Math.abs(offset) % 60)}`
}
