/** The entry. It is small, so it runs while the app is still being fetched and compiled, and asks for what the address shows. */

import './theme.css'

void import('./main')

const alone = location.pathname.includes('/f/')
// Whoever needs one of these asks again, and deals with a failure.
void Promise.allSettled([
  !alone && import('./chat/transcript/Transcript'),
  !alone && import('./markdown/Markdown'),
  (alone || location.search.includes('file=')) && import('./canvas/Canvas'),
])

// The first use of each of these takes milliseconds, which now would only be spent waiting.
try {
  void indexedDB.databases().catch(() => {})
  localStorage.getItem('')
  new Date().toLocaleString()
} catch {
  // The browser denies this site its storage, which the app copes with.
}
