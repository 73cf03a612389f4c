"""What a chat's documents hold. Every map value is one of these, as JSON text.

`chat:{chat}` is the head:
    head      "head" -> Head
    forks     parent message id, or "root" -> Fork, where a message has several children, or one
              that is beyond the next page
`page:{chat}:{n}` holds about 100 messages:
    messages  message id -> Message
    parts     "{message id}:{index}" -> Part
    A part's `text` goes on in the root text named by the part's key, where streamed text is appended.
`draft:{person}:{chat}` is a composer's text; `draft:{person}:{project}` is that of a chat not yet made.

Times are the server's, in seconds since 1970.
"""

from plait.chats.shape.head import *  # noqa: F403
from plait.chats.shape.messages import *  # noqa: F403
from plait.chats.shape.parts import *  # noqa: F403
