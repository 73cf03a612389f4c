import type { ReactNode } from 'react'
import { cx } from './cx'
import { PaneHeader } from './PaneHeader'
import { useTitle } from './useTitle'

/** A pane with a title, which also names the browser's tab. */
export function Page(props: { title: string; action?: ReactNode; children: ReactNode }) {
  useTitle(props.title)
  return (
    <>
      <PaneHeader>
        <h1 className="flex-1 font-medium">{props.title}</h1>
        {props.action}
      </PaneHeader>
      {props.children}
    </>
  )
}

/** A page's scrolling body. `sections` sets its children further apart. */
export function Column(props: { intro?: string; sections?: boolean; children: ReactNode }) {
  return (
    <div className="min-h-0 flex-1 overflow-y-auto [scrollbar-gutter:stable]">
      <div className="mx-auto grid max-w-3xl grid-cols-1 gap-4 px-4 pt-6 pb-16">
        {props.intro && <p className="text-muted">{props.intro}</p>}
        <div className={cx('grid grid-cols-1', props.sections ? 'gap-10' : 'gap-4')}>{props.children}</div>
      </div>
    </div>
  )
}
