import { ExternalLink, Link } from 'lucide-react'
import { useCommon } from '../i18n/common'
import { Fetching } from '../settings/layout'
import { Button } from '../ui/Button'
import { copyText } from '../ui/CopyButton'
import { Dialog, DialogActions } from '../ui/Dialog'
import { Input } from '../ui/Input'
import { toast } from '../ui/toast'
import { useStrings } from './strings'
import type { Board } from './useBoards'
import { useLink } from './useLink'

export function Published({ board, onClose }: { board: Board; onClose(): void }) {
  const t = useStrings()
  const common = useCommon()
  const link = useLink(board.id)
  const address = link.value
  return (
    <Dialog title={t.published} description={t.readers[board.audience]} onClose={onClose}>
      {address ? (
        <Input readOnly aria-label={t.link} value={address} onFocus={(event) => event.target.select()} />
      ) : (
        <Fetching {...link} />
      )}
      <DialogActions>
        <Button icon={ExternalLink} disabled={!address} onClick={() => open(address, '_blank', 'noreferrer')}>
          {t.open}
        </Button>
        <Button
          variant="primary"
          icon={Link}
          disabled={!address}
          onClick={() => address && copyText(address).then(() => toast(common.copied))}
        >
          {t.copyLink}
        </Button>
      </DialogActions>
    </Dialog>
  )
}
