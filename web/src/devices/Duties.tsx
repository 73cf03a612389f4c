import { useEffect, useRef } from 'react'
import { language } from '../i18n/language'
import { useReceivedFiles } from '../shell/sharing'
import { useLink } from '../sync/account'
import { useLive } from '../sync/live'
import { renew } from './push'

/** What a signed-in device does by itself, in the shell or in a browser that may show notifications. */
export function Duties() {
  const online = useLink() === 'online'
  const spoken = useLive(language)
  const renewedIn = useRef('')
  useEffect(() => {
    if (!online || renewedIn.current === spoken) return
    renewedIn.current = spoken
    renew().catch(() => {
      renewedIn.current = ''
    })
  }, [online, spoken])
  useReceivedFiles()
  return null
}
