import { useEffect, useState } from 'react'
import type { ImportReport } from '../api.generated'
import { useCommon } from '../i18n/common'
import { api } from '../sync/api'
import { serverFetch } from '../sync/server'

const POLL_MS = 600

export const isUnderWay = (report?: ImportReport | null) =>
  report?.state === 'receiving' || report?.state === 'running'

/** The person's newest import. It goes on without this page, so its progress is asked of the server. */
export function useImport() {
  const [report, setReport] = useState<ImportReport | null>()
  const [sending, setSending] = useState(false)
  const [error, setError] = useState('')
  const [last, setLast] = useState<File>()
  const following = sending || report === undefined || isUnderWay(report)

  useEffect(() => {
    if (!following) return
    let timer: ReturnType<typeof setTimeout>
    let stopped = false
    async function poll() {
      const found = await api<ImportReport | null>('GET', '/api/import').catch(() => undefined)
      if (stopped) return
      // Until the server has begun on this file, it still tells of the one before.
      if (found !== undefined && (!sending || isUnderWay(found))) setReport(found)
      timer = setTimeout(poll, POLL_MS)
    }
    void poll()
    return () => {
      stopped = true
      clearTimeout(timer)
    }
  }, [following, sending])

  async function send(file: File, query = '') {
    setLast(file)
    setError('')
    setReport(null)
    setSending(true)
    const response = await serverFetch(`/api/import${query}`, { method: 'POST', body: file }).catch(
      () => undefined,
    )
    const answer = await response?.json().catch(() => undefined)
    if (response?.ok && answer) setReport(answer)
    else {
      setError(answer?.message ?? useCommon.get().unreachable)
      // A proxy may have given up waiting for an import that is going well.
      setReport((seen) => (!answer && seen?.state === 'running' ? seen : null))
    }
    setSending(false)
  }

  /** Sends the last file again, with the chats that were deleted since it was first imported. */
  const restore = last && (() => send(last, '?restore=true'))
  return { restore, report, error: report ? '' : error, busy: sending || isUnderWay(report), send }
}
