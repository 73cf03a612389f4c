// The service worker's part in notifications. The rest of the worker is generated.

addEventListener('push', (event) => {
  const { title, body, path, tag } = event.data.json()
  event.waitUntil(
    registration.showNotification(title, {
      body,
      tag,
      renotify: true,
      icon: '/icon-192.png',
      data: { path },
    }),
  )
})

addEventListener('notificationclick', (event) => {
  event.notification.close()
  event.waitUntil(show(event.notification.data.path))
})

/** An open page goes there without loading again, which keeps what it has not stored. */
async function show(path) {
  const pages = await clients.matchAll({ type: 'window', includeUncontrolled: true })
  const page = pages.find(
    ({ url, frameType }) => frameType !== 'nested' && !/^\/(api|boards)\//.test(new URL(url).pathname),
  )
  if (!page) return clients.openWindow(path)
  page.postMessage({ type: 'open', path })
  await page.focus()
}
