import type { ReactNode } from 'react'
import { useCommon } from '../i18n/common'
import { Button } from '../ui/Button'
import { Notice } from '../ui/Notice'
import { Loading } from '../ui/Spinner'

export function Section(props: { title: string; text?: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={props.title} className="grid grid-cols-1 gap-4">
      <div className="flex flex-wrap items-end gap-x-6 gap-y-3">
        <div className="grid flex-1 basis-64 gap-1">
          <h2 className="font-semibold text-lg tracking-tight">{props.title}</h2>
          {props.text && <p className="text-muted">{props.text}</p>}
        </div>
        {props.action}
      </div>
      {props.children}
    </section>
  )
}

export function Rows({ children }: { children: ReactNode }) {
  return <ul className="divide-y rounded-xl border bg-raised">{children}</ul>
}

/** A name and a line about it, with controls beside them or, on a phone, below. */
export function Row({ title, text, children }: { title: ReactNode; text?: ReactNode; children?: ReactNode }) {
  return (
    <li className="flex min-h-14 flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-36 break-words">
        <div className="font-medium">{title}</div>
        {text && <div className="text-faint text-xs">{text}</div>}
      </div>
      {children}
    </li>
  )
}

export function NoRows({ children }: { children: ReactNode }) {
  return (
    <p className="rounded-xl border border-line-strong border-dashed px-6 py-8 text-center text-muted">
      {children}
    </p>
  )
}

/** Stands in for a list that is still loading, or says why it did not load. */
export function Fetching({ value, error, reload }: { value: unknown; error?: Error; reload(): void }) {
  const common = useCommon()
  if (!error) return value ? null : <Loading />
  return (
    <Notice
      tone="danger"
      actions={
        <Button size="sm" onClick={reload}>
          {common.retry}
        </Button>
      }
    >
      {error.message}
    </Notice>
  )
}
