// Removes the interfaces that came after Safari 17.4, or that iOS has never had.
{
  const iterator = Object.getPrototypeOf(Object.getPrototypeOf([].values()))
  const newer = [
    [
      globalThis,
      'requestIdleCallback cancelIdleCallback scheduler Iterator Float16Array Temporal navigation',
    ],
    [globalThis, 'CloseWatcher EditContext URLPattern cookieStore showOpenFilePicker showSaveFilePicker'],
    [iterator, 'map filter take drop flatMap reduce toArray forEach some every find'],
    [Promise, 'try'],
    [URL, 'parse'],
    [RegExp, 'escape'],
    [Error, 'isError'],
    [Math, 'sumPrecise f16round'],
    [Uint8Array, 'fromBase64 fromHex'],
    [Uint8Array.prototype, 'toBase64 toHex setFromBase64 setFromHex'],
    [Map.prototype, 'getOrInsert getOrInsertComputed'],
    [WeakMap.prototype, 'getOrInsert getOrInsertComputed'],
    [Blob.prototype, 'bytes'],
    [Response.prototype, 'bytes'],
    [ReadableStream.prototype, 'values'],
    [Document.prototype, 'startViewTransition caretPositionFromPoint'],
    [Element.prototype, 'moveBefore'],
    [Navigator.prototype, 'vibrate'],
  ]
  for (const [owner, names] of newer) for (const name of names.split(' ')) delete owner[name]
  delete ReadableStream.prototype[Symbol.asyncIterator]
}
