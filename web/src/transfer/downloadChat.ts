import { download } from '../markdown/download'
import { request } from '../sync/api'
import { toast } from '../ui/toast'

export async function downloadChat(chat: string, title: string) {
  try {
    const response = await request('GET', `/api/chats/${chat}/export`)
    download(`${title}.md`, 'text/markdown', await response.blob())
  } catch (error) {
    toast((error as Error).message)
  }
}
