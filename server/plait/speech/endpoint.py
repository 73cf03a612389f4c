"""Transcription by an OpenAI-compatible `/audio/transcriptions`."""

import asyncio
import io
import wave

from plait.models.conversation import Endpoint, ModelError
from plait.node import Node
from plait.providers.shape import Model
from plait.speech.sounds import RATE, SAMPLE_BYTES, EngineError, Passage
from plait.spending import meter, switch
from plait.spending.reservations import Payer

AT_ONCE = 3
TOKENS_PER_MINUTE = 1000
"""Usage and limits count tokens, while services charge for time."""
_RETRIES = 3
_LONGEST_PAUSE = 60


async def listen(node: Node, samples: bytes, payer: Payer) -> list[Passage]:
    """Only some models can give times, so a piece is one passage. Raises `EngineError` or `OverLimit`."""
    config = node.config
    async with node.engine.pool.acquire() as sql:
        if await switch.is_off(sql, payer.project):
            raise EngineError(f"{switch.OFF.message} That includes transcription.")
    price = None if config.speech_price is None else config.speech_price * 1_000_000 / TOKENS_PER_MINUTE
    model = Model("speech", "Speech", config.speech_model or "", 8192, price, 0)
    endpoint = Endpoint("openai", config.speech_url or "", config.speech_key)
    tokens = -(-len(samples) * TOKENS_PER_MINUTE // (60 * RATE * SAMPLE_BYTES))
    failures = 0
    while True:
        try:
            return [Passage(0, await meter.transcribe(node, endpoint, model, _wav(samples), tokens, payer))]
        except ModelError as error:
            pause = error.retry_after or config.retry_seconds * 3**failures
            failures += 1
            if not error.transient or failures > _RETRIES or pause > _LONGEST_PAUSE:
                raise EngineError(_explain(error)) from None
        await asyncio.sleep(pause)


def _wav(samples: bytes) -> bytes:
    with wave.open(output := io.BytesIO(), "wb") as file:
        file.setparams((1, SAMPLE_BYTES, RATE, 0, "NONE", ""))
        file.writeframes(samples)
    return output.getvalue()


def _explain(error: ModelError) -> str:
    """The gateway's own advice is about the settings of chat models."""
    if error.transient:
        return "The speech service is busy or cannot be reached. Try again shortly."
    if error.kind == "auth":
        return "The speech service did not accept its key. An administrator can check PLAIT_SPEECH_KEY."
    if error.kind == "not_found":
        return (
            "The speech service has no such model or address. "
            "An administrator can check PLAIT_SPEECH_MODEL and PLAIT_SPEECH_URL, which usually ends in /v1."
        )
    if error.kind == "context":
        return "The speech service refuses a request of 2 MB. An administrator can raise its limit."
    return error.message
