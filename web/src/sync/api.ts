import type { Problem } from '@plait/sync'
import { useCommon } from '../i18n/common'
import { reasonOf } from '../i18n/refusals'
import { serverFetch } from './server'

/** `status` is 0 when the server was not reached. `message` is fit to show. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Problem,
  ) {
    super(reasonOf(problem))
  }
}

/** The response, if it is a success. */
export async function request(
  method: string,
  path: string,
  body?: unknown,
  signal?: AbortSignal,
): Promise<Response> {
  const unreachable: Problem = { code: 'unavailable', message: useCommon.get().unreachable, retry: true }
  const response = await serverFetch(path, {
    method,
    signal,
    ...(body instanceof Blob
      ? { body }
      : body !== undefined && {
          headers: { 'Content-Type': 'application/json' },
          body: JSON.stringify(body),
        }),
  }).catch(() => {
    throw new ApiError(0, unreachable)
  })
  if (response.ok) return response
  const problem = await jsonOf(response)
  throw new ApiError(response.status, problem?.message ? problem : unreachable)
}

/** An empty success, or a proxy's error page, is not JSON. */
const jsonOf = (response: Response) => response.json().catch(() => undefined)

export const api = <T = void>(method: string, path: string, body?: unknown): Promise<T> =>
  request(method, path, body).then(jsonOf)
