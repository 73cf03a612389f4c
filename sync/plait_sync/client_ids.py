"""The one source of client ids. Two replicas that write under the same id corrupt the text."""

import secrets
from typing import Any

from pycrdt import Doc

from plait_sync.updates import decode_vector


def fresh_client_id() -> int:
    # pycrdt's own ids have 53 bits, which older Yjs ports misread.
    return 1 + secrets.randbelow(2**32 - 1)


def new_doc(*updates: bytes) -> Doc[Any]:
    """A replica holding these trusted updates, under an id that none of them uses."""
    while True:
        doc: Doc[Any] = Doc(client_id=fresh_client_id())
        with doc.transaction():
            for update in filter(None, updates):
                doc.apply_update(update)
        if doc.client_id not in decode_vector(doc.get_state()):
            return doc
