"""Transcribes a stored recording. Each piece is kept as it is done, so nothing is done, or paid for, twice."""

import asyncio
import os
import tempfile
from collections.abc import Awaitable, Callable
from functools import cache
from importlib.util import find_spec
from uuid import UUID
from weakref import WeakValueDictionary

import msgspec

from plait.blobs.store import Blob
from plait.config import Config
from plait.documents import confinement
from plait.files.contents import Binary, Content
from plait.node import Node
from plait.speech import endpoint, local, sounds
from plait.speech.sounds import RATE, SAMPLE_BYTES, Decoded, EngineError, Passage, Piece, Transcript, Unusable
from plait.spending.reservations import OverLimit, Payer, Unpriced
from plait_sync.problems import Refusal

NO_ENGINE = (
    "Transcription is not set up on this server. An administrator can set PLAIT_SPEECH_URL, "
    "or install Plait with its speech extra."
)

Progress = Callable[[int], Awaitable[None]]
"""Is told the percentage that is done."""

_under_way: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()


@cache
def has_engine(config: Config) -> bool:
    return config.speech and bool(config.speech_url or find_spec("faster_whisper"))


async def transcribe(
    node: Node, content: Content, payer: Payer, progress: Progress | None = None
) -> Transcript:
    """Raises `Unusable` or `EngineError`. Never call it inside a transaction."""
    if not isinstance(content, Binary) or not content.blob.size:
        raise Unusable(sounds.DAMAGED if isinstance(content, str) and content else "It is empty.")
    blob = content.blob
    async with _under_way.setdefault(blob.id, asyncio.Lock()):
        if (transcript := await _kept(node, blob)) is None:
            if not has_engine(node.config):
                raise EngineError(NO_ENGINE)
            with tempfile.TemporaryFile() as samples:
                pieces = await _decode(node, blob, samples.fileno())
                await _listen(node, blob, samples.fileno(), pieces, payer, progress)
            transcript = await _kept(node, blob)
    if transcript is None:
        raise Unusable("It has since been deleted.")
    if not transcript.passages:
        raise Unusable("No speech was heard in it.")
    return transcript


async def _kept(node: Node, blob: Blob) -> Transcript | None:
    rows = await node.engine.pool.fetch(
        "SELECT pieces, until, passages FROM transcribed_pieces WHERE blob = $1 ORDER BY number", blob.id
    )
    if not rows or len(rows) < rows[0]["pieces"]:
        return None
    passages = [each for row in rows for each in msgspec.msgpack.decode(row["passages"], type=list[Passage])]
    return Transcript(rows[-1]["until"], passages)


async def _decode(node: Node, blob: Blob, samples: int) -> list[Piece]:
    try:
        async with confinement.slots:
            output = await confinement.run(
                "plait.speech.decoding",
                node.blobs.stream(blob),
                str(samples),
                max_bytes=2**20,
                seconds=sounds.DECODING_SECONDS,
                descriptors=[samples],
            )
    except TimeoutError:
        output = b""
    except Refusal as refusal:
        raise EngineError(refusal.message) from None
    if not output:
        raise EngineError("The server ran out of time, memory or disk space while decoding the recording.")
    decoded = msgspec.msgpack.decode(output, type=Decoded)
    if decoded.problem:
        raise Unusable(decoded.problem)
    if all(piece.is_silent for piece in decoded.pieces):
        raise Unusable("It is silent. Check that the microphone was on.")
    return decoded.pieces


async def _listen(
    node: Node, blob: Blob, samples: int, pieces: list[Piece], payer: Payer, progress: Progress | None
) -> None:
    pool = node.engine.pool
    done = {
        number
        for (number,) in await pool.fetch("SELECT number FROM transcribed_pieces WHERE blob = $1", blob.id)
    }
    waiting = ((number, piece) for number, piece in enumerate(pieces) if number not in done)

    async def work() -> None:
        for number, piece in waiting:
            passages = [] if piece.is_silent else await _passages(node, samples, piece, payer)
            is_wanted = await pool.fetchval(
                """WITH blob AS (SELECT id FROM blobs WHERE id = $1 FOR KEY SHARE),
                added AS (INSERT INTO transcribed_pieces SELECT id, $2, $3, $4, $5 FROM blob ON CONFLICT DO NOTHING)
                SELECT true FROM blob""",
                *(blob.id, number, len(pieces), piece.end / RATE, msgspec.msgpack.encode(passages)),
            )
            if not is_wanted:
                return
            done.add(number)
            if progress and len(done) < len(pieces):
                await progress(100 * len(done) // len(pieces))

    # One that fails lets the others finish what they have sent, which is paid for.
    async def work_or_halt() -> None:
        try:
            await work()
        finally:
            waiting.close()

    workers = endpoint.AT_ONCE if node.config.speech_url else 1
    for outcome in await asyncio.gather(*(work_or_halt() for _ in range(workers)), return_exceptions=True):
        if outcome:
            raise outcome


async def _passages(node: Node, samples: int, piece: Piece, payer: Payer) -> list[Passage]:
    size, offset = (piece.end - piece.start) * SAMPLE_BYTES, piece.start * SAMPLE_BYTES
    sound = await asyncio.to_thread(os.pread, samples, size, offset)
    try:
        heard = await (
            endpoint.listen(node, sound, payer)
            if node.config.speech_url
            else local.listen(node.config, sound)
        )
    except Unpriced as unpriced:
        raise EngineError(unpriced.message) from None
    except OverLimit as over:
        whose = "your" if over.scope == "person" else f"the {over.scope}'s"
        raise EngineError(f"Too little is left of {whose} monthly limit.") from None
    return [
        Passage(piece.start / RATE + it.start, " ".join(it.text.split())) for it in heard if it.text.strip()
    ]
