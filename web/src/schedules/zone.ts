import { useEffect } from 'react'
import { useLink } from '../sync/account'
import { api } from '../sync/api'

export const deviceZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone

/** The agent reads "at nine" in the zone of the device that connected last. */
export function useReportZone() {
  const online = useLink() === 'online'
  useEffect(() => {
    if (online) api('PUT', '/api/time-zone', { zone: deviceZone() }).catch(() => {})
  }, [online])
}
