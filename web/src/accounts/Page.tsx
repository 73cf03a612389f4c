import type { ReactNode } from 'react'
import { language } from '../i18n/language'
import { useLive } from '../sync/live'
import { Button } from '../ui/Button'
import { Logo } from '../ui/Logo'

/** The frame of the pages shown before anyone is signed in. */
export function Page({ title, text, children }: { title: string; text?: string; children?: ReactNode }) {
  const other = useLive(language) === 'en' ? 'ru' : 'en'
  return (
    <main className="flex h-full flex-col items-center gap-8 overflow-y-auto bg-side px-4 pt-[14dvh] pb-6">
      <div className="grid w-full max-w-sm grid-cols-1 gap-6">
        <div className="grid justify-items-center gap-2 text-center [overflow-wrap:anywhere]">
          <Logo className="mb-2 size-11" />
          <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
          {text && <p className="text-balance text-muted">{text}</p>}
        </div>
        {children}
      </div>
      <Button variant="ghost" size="sm" lang={other} className="mt-auto" onClick={() => language.set(other)}>
        {other === 'ru' ? 'Русский' : 'English'}
      </Button>
    </main>
  )
}
