import type { Problem } from '@plait/sync'
import { useCommon } from '../i18n/common'

/** `status` is 0 when the server was not reached. `message` is fit to show. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Problem,
  ) {
    super(problem.message)
  }
}

export async function api<T = void>(method: string, path: string, body?: unknown): Promise<T> {
  const unreachable: Problem = { code: 'unavailable', message: useCommon.get().unreachable, retry: true }
  const response = await fetch(path, {
    method,
    ...(body !== undefined && {
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    }),
  }).catch(() => {
    throw new ApiError(0, unreachable)
  })
  // An empty success, or a proxy's error page, is not JSON.
  const result = await response.json().catch(() => undefined)
  if (!response.ok) throw new ApiError(response.status, result?.message ? result : unreachable)
  return result
}
