import { useEffect, useState } from 'react'

interface Toast {
  text: string
  action?: { label: string; run(): void }
}

let show: (toast: Toast) => void = () => {}

/** A passing line at the top of the window. A newer one replaces it. */
export const toast = (text: string, action?: Toast['action']) => show({ text, action })

export function Toaster() {
  const [current, setCurrent] = useState<Toast | null>(null)
  useEffect(() => {
    show = setCurrent
    const timer = setTimeout(
      () => setCurrent(null),
      current?.action || (current?.text.length ?? 0) > 60 ? 8000 : 4000,
    )
    return () => clearTimeout(timer)
  }, [current])
  return (
    <div
      aria-live="polite"
      className="pointer-events-none fixed inset-x-3 top-[calc(var(--view-top)+var(--safe-top)+3.5rem)] z-60 flex justify-center"
    >
      {current && (
        <div className="wrap-anywhere flex max-w-xl animate-appear items-center gap-4 rounded-xl bg-ink px-4 py-2.5 text-page shadow-pop">
          {current.text}
          {current.action && (
            <button
              type="button"
              className="pointer-events-auto touch:-my-2.5 shrink-0 font-semibold underline underline-offset-2"
              onClick={() => {
                setCurrent(null)
                current.action?.run()
              }}
            >
              {current.action.label}
            </button>
          )}
        </div>
      )}
    </div>
  )
}
