import { TriangleAlert } from 'lucide-react'
import { Component, type ReactNode, Suspense } from 'react'
import { Button } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { Loading } from '../ui/Spinner'
import { useStrings } from './strings'
import { loadNewest } from './updates'

/** Keeps a pane that is loading, or that broke, from taking the rest of the app with it. */
export class Boundary extends Component<{ children: ReactNode }, { broken: boolean }> {
  state = { broken: false }

  static getDerivedStateFromError() {
    return { broken: true }
  }

  render() {
    if (!this.state.broken) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>
    const t = useStrings.get()
    return (
      <Empty icon={TriangleAlert} title={t.broken} text={t.brokenText}>
        <Button onClick={loadNewest}>{t.reload}</Button>
      </Empty>
    )
  }
}
