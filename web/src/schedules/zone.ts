import { useEffect, useRef } from 'react'
import { useLink } from '../sync/account'
import { api } from '../sync/api'

export const deviceZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone

/** The agent reads "at nine" in the zone of the device on which the app was opened last. */
export function useReportZone() {
  const online = useLink() === 'online'
  const told = useRef('')
  useEffect(() => {
    if (!online || told.current === deviceZone()) return
    told.current = deviceZone()
    api('PUT', '/api/time-zone', { zone: told.current }).catch(() => {
      told.current = ''
    })
  }, [online])
}
