"""Transcription on this machine. The model is loaded in a child process, so an idle server holds none of it."""

import asyncio
import hashlib
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from pathlib import Path

import msgspec
import structlog
from platformdirs import user_cache_path

from plait.config import Config
from plait.documents import confinement
from plait.speech.sounds import EngineError, Passage

DEFAULT_MODEL = "openai/whisper-small"
WEIGHTS = "model.bin"
PIECE_SECONDS = 600

logger = structlog.get_logger()

# First come, first served, a piece at a time: a dictation does not wait for the whole of a long recording.
_turn = asyncio.Lock()


def folder_of(model: str) -> Path:
    """Where the model lies in faster-whisper's format, or will."""
    given = Path(model).expanduser()
    if (given / WEIGHTS).exists():
        return given.resolve()
    name = str(given.resolve()) if given.is_dir() else model
    return (
        user_cache_path("plait") / "speech" / f"{given.name}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    )


async def listen(config: Config, samples: bytes) -> list[Passage]:
    model = config.speech_model or DEFAULT_MODEL
    async with _turn:
        if not ((folder := folder_of(model)) / WEIGHTS).exists():
            await _set_up(model, folder)
        try:
            output = await confinement.run(
                "plait.speech.whisper",
                samples,
                *(str(folder), config.speech_language or ""),
                max_bytes=2**20,
                seconds=PIECE_SECONDS,
                # One by one, since they may be links into a cache.
                reads=list(folder.iterdir()),
            )
        except TimeoutError:
            raise EngineError(
                "The speech model is too slow here. An administrator can name a smaller one in PLAIT_SPEECH_MODEL."
            ) from None
    if not output:
        raise EngineError(
            "The speech model could not run. An administrator can check PLAIT_SPEECH_MODEL, "
            "PLAIT_SPEECH_LANGUAGE and the server's free memory."
        )
    return msgspec.msgpack.decode(output, type=list[Passage])


async def _set_up(model: str, folder: Path) -> None:
    logger.info("Setting up the speech model", model=model)
    command = (sys.executable, "-m", "plait.speech.model_setup", model, folder)
    child = await asyncio.create_subprocess_exec(*command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
    try:
        problem, _ = await child.communicate()
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode:
        cause = problem.decode().strip() or "The server may be short of memory."
        logger.warning("The speech model could not be set up", cause=cause)
        raise EngineError(f"The speech model could not be set up. {cause}")
