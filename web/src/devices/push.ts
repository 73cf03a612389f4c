/** This device's subscription to notifications: by Web Push in a browser, and by Apple's service in the shell. */

import type { PushSettings, PushState, PushWishes } from '../api.generated'
import { language } from '../i18n/language'
import { native } from '../shell/native'
import { api } from '../sync/api'
import { useStrings } from './strings'

type Target = PushSettings['target']

export type Obstacle = 'insecure' | 'uninstalled' | 'unsupported' | 'blocked' | 'noApns'

/** Why this device cannot subscribe, if that is known without asking. */
export function obstacle({ apns }: PushState): Obstacle | undefined {
  if (native) return apns ? undefined : 'noApns'
  if (!isSecureContext) return 'insecure'
  if (!('PushManager' in window && 'serviceWorker' in navigator)) {
    // Only Safari on iOS has this property, and it has push only for an app on the Home Screen.
    return 'standalone' in navigator && navigator.maxTouchPoints > 0 ? 'uninstalled' : 'unsupported'
  }
  if (Notification.permission === 'denied') return 'blocked'
}

const base64Url = (key: ArrayBuffer | null) =>
  btoa(String.fromCharCode(...new Uint8Array(key ?? new ArrayBuffer())))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '')

async function browserTarget(key: string, ask: boolean): Promise<Target | null> {
  if ((ask ? await Notification.requestPermission() : Notification.permission) !== 'granted') return null
  const { pushManager } = await navigator.serviceWorker.ready
  const old = await pushManager.getSubscription()
  if (old && base64Url(old.options.applicationServerKey) !== key) await old.unsubscribe()
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key })
  const { p256dh = '', auth = '' } = subscription.toJSON().keys ?? {}
  return { service: 'web', endpoint: subscription.endpoint, keys: { p256dh, auth } }
}

async function targetOf(state: PushState, ask: boolean): Promise<Target | null> {
  if (!native) return browserTarget(state.web_key, ask)
  const { token } = await native.pushToken({ ask })
  return token ? { service: 'apns', token } : null
}

const save = (target: Target, wishes: PushWishes) =>
  api('PUT', '/api/push', { target, wishes: { ...wishes, language: language.get() } })

/** Turns notifications on, or changes which come. It must follow a click, as it may ask for permission. */
export async function subscribe(state: PushState, change: Partial<PushWishes> = {}) {
  const t = useStrings.get()
  const target = await targetOf(state, true).catch(() => {
    throw new Error(t.noService)
  })
  if (!target) throw new Error(t.obstacles.blocked)
  // Web Push is encrypted for this browser, whereas Apple can read what it carries.
  const first: PushWishes = { language: 'en', muted: [], previews: !native }
  await save(target, { ...(state.wishes ?? first), ...change })
}

export async function unsubscribe() {
  await api('DELETE', '/api/push')
  const registration = native ? undefined : await navigator.serviceWorker?.getRegistration()
  await (await registration?.pushManager.getSubscription())?.unsubscribe()
}

/** Services change a device's address without notice, and people change the language. */
export async function renew() {
  const state = await api<PushState>('GET', '/api/push')
  const target = state.wishes && !obstacle(state) && (await targetOf(state, false))
  if (target && state.wishes) await save(target, state.wishes)
}
