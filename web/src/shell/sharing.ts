/** Files, from Plait to other apps and from them to Plait. */

import { useEffect } from 'react'
import { go } from '../app/place'
import { useStrings } from '../devices/strings'
import { attach } from '../files/useUploads'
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

const waiting: URL[] = []
let taker: Account | undefined

/** A file waits until someone is signed in. */
export function receive(file: URL) {
  if (taker) void take(taker, file)
  else waiting.push(file)
}

/** It joins the draft of a new private chat, so nobody else sees it until the person chooses. */
async function take(account: Account, url: URL) {
  const { person, project } = account.session
  try {
    const name = decodeURIComponent(url.pathname.slice(url.pathname.lastIndexOf('/') + 1))
    const blob = await (await fetch(bridge?.convertFileSrc(url.href) ?? '')).blob()
    const file = new File([blob], name, { type: blob.type })
    attach(account, draftDoc(person.id, project), [{ path: name, file }])
    go({ project })
  } catch {
    toast(useStrings.get().notReceived)
  }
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
