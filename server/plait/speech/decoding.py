"""The child process that turns any recording into plain samples, and cuts them at pauses.

The samples go to the open file whose descriptor is its argument.
"""

import io
import os
import sys
from collections.abc import Iterator
from itertools import accumulate, chain, groupby
from typing import BinaryIO

import av
import msgspec
import numpy as np
from av.container import InputContainer

from plait.documents import confinement
from plait.speech import sounds
from plait.speech.sounds import RATE, SAMPLE_BYTES, Decoded, Piece, Unusable

_LONGEST_PIECE = 60 * RATE
_SHORTEST_PIECE = 40 * RATE
_WINDOW = RATE // 4
_SILENCE = 33
"""A loudness of -60 dBFS. Models invent words when they are given silence."""
_DAMAGE_FORGIVEN = 0.1
_TOO_LONG = f"It is longer than {sounds.MAX_HOURS} hours, the most that is transcribed. Split it into parts."
_NO_SOUND = "It has no sound in it."
# FFmpeg also reads playlists, which would have it open other files and addresses.
_OPTIONS = {
    "format_whitelist": "aac,aiff,amr,asf,caf,flac,matroska,mov,mp3,ogg,w64,wav",
    "protocol_whitelist": "none",
}


def _open(recording: bytes) -> InputContainer:
    return av.open(io.BytesIO(recording), "r", options=_OPTIONS, metadata_errors="ignore")


def _check(recording: bytes) -> None:
    """Refuses without decoding. The length that a file states can be a guess, so its packets confirm it."""
    with _open(recording) as container:
        if not container.streams.audio:
            raise Unusable(_NO_SOUND)
        stream, most = container.streams.audio[0], sounds.MAX_HOURS * 3600
        if (container.duration or 0) > most * av.time_base and stream.time_base:
            ticks = int(most / stream.time_base)
            if any(end > ticks for end in accumulate(it.duration or 0 for it in container.demux(stream))):
                raise Unusable(_TOO_LONG)


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Goes past a little damage, such as the end of a recording that was cut off."""
    good = bad = 0
    try:
        for packet in container.demux(container.streams.audio[0]):
            try:
                yield from packet.decode()
                good += packet.size
            except av.FFmpegError:
                bad += packet.size
    except av.FFmpegError:
        if not good:
            raise
    if bad > _DAMAGE_FORGIVEN * good:
        raise Unusable(sounds.DAMAGED)


def _samples(container: InputContainer) -> Iterator[bytes]:
    # Recordings that were joined can change their rate or channels midway.
    for _, alike in groupby(_frames(container), lambda it: (it.format.name, it.layout.name, it.sample_rate)):
        resampler = av.AudioResampler("s16", "mono", RATE)
        for frame in chain(alike, [None]):
            for resampled in resampler.resample(frame):
                yield resampled.to_ndarray().tobytes()


def _loudness(samples: bytes | bytearray) -> np.ndarray:
    """Of each quarter of a second. The deviation leaves out a microphone's constant offset."""
    values = np.frombuffer(samples, "<i2").astype(np.float32)
    return np.array([values[at : at + _WINDOW].std() for at in range(0, len(values), _WINDOW)])


def cut(recording: bytes, output: BinaryIO) -> list[Piece]:
    pieces: list[Piece] = []
    waiting = bytearray()

    def give(count: int) -> None:
        start, samples = pieces[-1].end if pieces else 0, waiting[: count * SAMPLE_BYTES]
        if start + count > sounds.MAX_HOURS * 3600 * RATE:
            raise Unusable(_TOO_LONG)
        pieces.append(
            Piece(start, start + count, count < _WINDOW or bool(_loudness(samples).max() < _SILENCE))
        )
        output.write(samples)
        del waiting[: len(samples)]

    _check(recording)
    with _open(recording) as container:
        for samples in _samples(container):
            waiting += samples
            while len(waiting) > _LONGEST_PIECE * SAMPLE_BYTES:
                ending = _loudness(waiting[_SHORTEST_PIECE * SAMPLE_BYTES : _LONGEST_PIECE * SAMPLE_BYTES])
                quietest = len(ending) - 1 - int(ending[::-1].argmin())
                give(_SHORTEST_PIECE + quietest * _WINDOW + _WINDOW // 2)
    if not waiting:
        raise Unusable(_NO_SOUND)
    give(len(waiting) // SAMPLE_BYTES)
    return pieces


def _answer(recording: bytes) -> bytes:
    try:
        with os.fdopen(int(sys.argv[1]), "wb") as output:
            decoded = Decoded(cut(recording, output))
    except Unusable as error:
        decoded = Decoded(problem=str(error))
    except av.FFmpegError:
        decoded = Decoded(problem=sounds.DAMAGED)
    return msgspec.msgpack.encode(decoded)


if __name__ == "__main__":
    confinement.serve(_answer, cpu_seconds=sounds.DECODING_SECONDS)
