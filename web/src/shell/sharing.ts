/** Files from Plait to other apps, and files, texts and links from them to Plait. */

import { useEffect } from 'react'
import { go } from '../app/place'
import { useStrings } from '../devices/strings'
import { appendText, attach } from '../files/useUploads'
import { type Account, useAccount } from '../sync/account'
import { draftDoc } from '../sync/commands'
import { toast } from '../ui/toast'
import { bridge, type Plugin } from './native'

function dataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result as string)
    reader.onerror = reject
    reader.readAsDataURL(blob)
  })
}

/** Stands in for a download. A `blob:` address means nothing outside the page. */
export async function share(native: Plugin, address: string, name: string) {
  try {
    const url = address.startsWith('blob:') ? await dataUrl(await (await fetch(address)).blob()) : address
    await native.share({ url, name })
  } catch {
    toast(useStrings.get().notShared)
  }
}

/** The share extension hands over a text or a link as a file with this ending. */
const TEXT_ENDING = '.plait-text'

const waiting: URL[] = []
let taking = Promise.resolve()
let taker: Account | undefined

/** A file waits until someone is signed in. */
export function receive(file: URL) {
  const account = taker
  if (account) taking = taking.then(() => take(account, file))
  else waiting.push(file)
}

/** It joins the draft of a new private chat, so nobody else sees it until the person chooses. */
async function take(account: Account, url: URL) {
  const { person, project } = account.session
  try {
    const name = decodeURIComponent(url.pathname.slice(url.pathname.lastIndexOf('/') + 1))
    const blob = await (await fetch(bridge?.convertFileSrc(url.href) ?? '')).blob()
    const draft = draftDoc(person.id, project)
    if (name.endsWith(TEXT_ENDING)) await append(account, draft, await blob.text())
    else attach(account, draft, [{ path: name, file: new File([blob], name, { type: blob.type }) }])
    go({ project })
  } catch {
    toast(useStrings.get().notReceived)
  }
}

async function append({ device }: Account, draft: string, text: string) {
  const { state, release } = device.open(draft)
  await new Promise<void>((resolve) => {
    if (state.get().checked) return resolve()
    const stop = state.subscribe(() => state.get().checked && resolve(void stop()))
  })
  // A textarea has no carriage returns, so its positions would differ from the draft's.
  appendText(device, draft, text.replace(/\r\n?/g, '\n'))
  release()
}

export function useReceivedFiles() {
  const account = useAccount()
  useEffect(() => {
    taker = account
    for (const file of waiting.splice(0)) receive(file)
    return () => {
      taker = undefined
    }
  }, [account])
}
