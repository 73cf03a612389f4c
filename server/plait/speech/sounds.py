"""What counts as a recording, and what listening to one gives."""

from msgspec import Struct

RATE = 16_000
"""Samples a second, of 16 bits and one channel: what speech models are trained on."""
SAMPLE_BYTES = 2
MAX_HOURS = 2
DECODING_SECONDS = 300

_AUDIO = {"aac", "aif", "aiff", "amr", "caf", "flac", "m4a", "m4b", "mp3", "mpga", "oga", "ogg", "opus"}
_AUDIO |= {"wav", "weba", "webm", "wma"}
_VIDEO = {"3gp", "mkv", "mov", "mp4"}


class Piece(Struct):
    """A stretch of a recording that is transcribed in one go, in samples."""

    start: int
    end: int
    is_silent: bool


class Decoded(Struct):
    pieces: list[Piece] = []
    problem: str = ""


class Passage(Struct):
    start: float
    text: str


class Transcript(Struct):
    seconds: float
    passages: list[Passage]

    @property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.passages)

    @property
    def timed(self) -> str:
        return "".join(f"[{clock(passage.start)}] {passage.text}\n\n" for passage in self.passages)


class Unusable(Exception):
    """Says, in whole sentences about "it", what is wrong with a recording. Trying again would not help."""


class EngineError(Exception):
    """The recording is fine and something else is in the way. Its text says what to do."""


DAMAGED = "It is damaged, or is not a recording. Check that it plays, or save it as MP3 or WAV."


def is_audio(path: str) -> bool:
    return _suffix(path) in _AUDIO


def has_sound(path: str) -> bool:
    return _suffix(path) in _AUDIO | _VIDEO


def _suffix(path: str) -> str:
    _, dot, suffix = path.rpartition(".")
    return suffix.lower() if dot else ""


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
