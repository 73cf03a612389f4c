import { createRoot } from 'react-dom/client'
import { App } from './app/App'
import { Boundary } from './app/Boundary'
import { installOffline } from './app/updates'
import { followLanguage } from './i18n/language'
import { native } from './shell/native'
import { TooltipProvider } from './ui/Tooltip'
import { followTheme } from './ui/theme'
import { Toaster } from './ui/toast'
import { followKeyboard } from './ui/viewport'

followTheme()
followLanguage()
followKeyboard()

const draw = () =>
  createRoot(document.getElementById('root') as HTMLElement).render(
    <TooltipProvider delayDuration={500}>
      <Boundary>
        <App />
      </Boundary>
      <Toaster />
    </TooltipProvider>,
  )

const shell = native
if (shell) void import('./shell/start').then(({ start }) => start(shell)).finally(draw)
else {
  installOffline()
  draw()
}
