"""The frames of the native protocol. sync/SPEC.md gives their rules."""

from typing import Annotated

import msgspec
from msgspec import Meta

from plait_sync.problems import Problem, Refusal

PROTOCOL = 1
MAX_FRAME_BYTES = 9 * 2**20
MAX_PRESENCE_CHARACTERS = 1500
MAX_BATCH = 1000
# Close codes.
MALFORMED, SIGNED_OUT, REFUSED, OUTDATED, RESTARTING, TRY_LATER = 4400, 4401, 4403, 4426, 1012, 1013

DocId = Annotated[str, Meta(pattern=r"\A[a-z0-9:-]{1,100}\Z")]
Counter = Annotated[int, Meta(ge=0, lt=2**53)]


class Frame(msgspec.Struct, tag_field="type", tag=str.lower, gc=False, forbid_unknown_fields=True):
    pass


class Interest(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    doc: DocId
    cursor: Annotated[str, Meta(max_length=100)] | None = None
    vector: bytes | None = None


class Subscribe(Frame):
    docs: Annotated[list[Interest], Meta(max_length=MAX_BATCH)]


class Unsubscribe(Frame):
    docs: Annotated[list[DocId], Meta(max_length=MAX_BATCH)]


class Edit(Frame):
    doc: DocId
    seq: Counter
    update: bytes


class Call(Frame):
    id: Annotated[str, Meta(max_length=36)]
    command: str
    """The JSON that POST /api/commands takes."""


class Announce(Frame):
    doc: DocId
    client: Counter
    state: Annotated[str, Meta(max_length=MAX_PRESENCE_CHARACTERS)] | None


class Ping(Frame):
    pass


FromDevice = Subscribe | Unsubscribe | Edit | Call | Announce | Ping


class Person(msgspec.Struct, frozen=True, gc=False):
    id: str
    name: str


class Welcome(Frame):
    person: Person
    time: float


class Synced(Frame):
    doc: str
    cursor: str
    writable: bool
    update: bytes | None = None
    vector: bytes | None = None
    reset: bool = False


class Update(Frame):
    doc: str
    cursor: str
    update: bytes


class Access(Frame):
    doc: str
    writable: bool


class Closed(Frame):
    doc: str
    problem: Problem


class Saved(Frame):
    doc: str
    seq: int


class Resync(Frame):
    doc: str
    seq: int
    vector: bytes


class Rejected(Frame):
    doc: str
    seq: int
    problem: Problem


class Done(Frame):
    id: str


class Failed(Frame):
    id: str
    problem: Problem


class Peer(msgspec.Struct, gc=False):
    client: int
    person: Person
    clock: int
    state: str | None


class Peers(Frame):
    doc: str
    peers: list[Peer]


class Pong(Frame):
    time: float


FromServer = (
    Welcome | Synced | Update | Access | Closed | Saved | Resync | Rejected | Done | Failed | Peers | Pong
)

encode = msgspec.msgpack.Encoder().encode
decode_from_server = msgspec.msgpack.Decoder(FromServer).decode
_from_device: msgspec.msgpack.Decoder[FromDevice] = msgspec.msgpack.Decoder(FromDevice)


def decode_from_device(data: bytes) -> FromDevice:
    try:
        return _from_device.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal("invalid", f"Malformed frame: {error}") from None
