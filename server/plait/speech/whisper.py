"""The child process that runs faster-whisper on one piece. Its arguments are the model's folder and a language."""

import os
import sys
from pathlib import Path

import msgspec
import numpy as np

from plait.documents import confinement
from plait.speech.sounds import Passage

_THREADS = min(os.cpu_count() or 1, 8)
_CPU_SECONDS = 600 * _THREADS
_WORKING_BYTES = 3 * 2**30


def _answer(samples: bytes) -> bytes:
    # CTranslate2 imports these, where they are installed, only for its converters. That takes seconds.
    sys.modules.update(dict.fromkeys(("torch", "transformers")))  # type: ignore[arg-type]
    from faster_whisper import WhisperModel  # type: ignore[import-untyped]

    folder, language = sys.argv[1:]
    model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=_THREADS)
    segments, _ = model.transcribe(
        np.frombuffer(samples, "<i2").astype(np.float32) / 2**15,
        language=language or None,
        # Each of the two keeps the model from inventing words, in noise and after a mistake of its own.
        vad_filter=True,
        condition_on_previous_text=False,
    )
    return msgspec.msgpack.encode([Passage(float(segment.start), segment.text) for segment in segments])


if __name__ == "__main__":
    _weights = sum(file.stat().st_size for file in Path(sys.argv[1]).glob("*.bin"))
    confinement.serve(_answer, cpu_seconds=_CPU_SECONDS, memory_bytes=_WORKING_BYTES + 3 * _weights)
