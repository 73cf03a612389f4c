"""An OpenAI-compatible `/audio/transcriptions` on loopback, and recordings to give it.

It hears tones, each of which stands for a word, so what it answers depends on the sound that reaches it.
"""

import asyncio
import io
import wave
from contextlib import asynccontextmanager
from itertools import groupby

import av
import numpy as np
from aiohttp import web

from tests.support.workspace import Workspace

WORDS = {400: "alpha", 600: "bravo", 800: "чарли", 1000: "delta", 1200: "echo"}
MAX_BYTES = 25 * 2**20
RATE = 16_000


def tones(*script, rate=RATE):
    """A word is a second of its tone and a short pause. A number is so many seconds of silence."""
    pitches, second = {word: pitch for pitch, word in WORDS.items()}, np.arange(rate) / rate
    sounds = [
        np.append(8000 * np.sin(2 * np.pi * pitches[item] * second), np.zeros(rate // 2))
        if isinstance(item, str)
        else np.zeros(int(item * rate))
        for item in script
    ]
    return np.concatenate(sounds).astype("<i2")


def encoded(samples, format="wav", codec="pcm_s16le", *, rate=RATE, layout="mono", **options):
    with av.open(output := io.BytesIO(), "w", format=format, options=options) as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        stream.bit_rate = 32_000
        frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return output.getvalue()


def words_in(samples):
    windows = samples[: len(samples) // 1600 * 1600].reshape(-1, 1600).astype(float)
    pitches = 10 * np.abs(np.fft.rfft(windows)).argmax(axis=1) * (windows.std(axis=1) > 100)
    return " ".join(WORDS[pitch] for pitch, run in groupby(pitches) if pitch in WORDS and len(list(run)) > 2)


class ScriptedSpeech:
    key, model, price = "speech-key-never-logged", "listener", 0.006

    def __init__(self):
        self.reset()

    def reset(self):
        self.heard, self.arrived = [], 0
        self.failures = {}
        """A status to answer with, by a word in the sound."""
        self.gate = asyncio.Event()
        self.gate.set()

    @classmethod
    @asynccontextmanager
    async def with_workspace(cls):
        self, app = cls(), web.Application(client_max_size=MAX_BYTES)
        app.router.add_post("/v1/audio/transcriptions", self._handle)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        try:
            async with Workspace.running(
                PLAIT_SPEECH="true",
                PLAIT_SPEECH_URL=f"http://127.0.0.1:{runner.addresses[0][1]}/v1",
                PLAIT_SPEECH_MODEL=self.model,
                PLAIT_SPEECH_KEY=self.key,
                PLAIT_SPEECH_PRICE=str(self.price),
            ) as workspace:
                workspace.speech = self
                yield workspace
        finally:
            await runner.cleanup()

    async def _handle(self, request):
        form = await request.post()
        if request.headers.get("authorization") != f"Bearer {self.key}":
            return self._refusal(401)
        # As the newest models, it gives no times.
        if (form["model"], form["response_format"], form["file"].filename[-4:]) != (
            self.model,
            "json",
            ".wav",
        ):
            return self._refusal(400)
        with wave.open(form["file"].file, "rb") as file:
            text = words_in(np.frombuffer(file.readframes(file.getnframes()), "<i2"))
        self.arrived += 1
        await self.gate.wait()
        for word, status in self.failures.items():
            if word in text:
                return self._refusal(status)
        self.heard.append(text)
        return web.json_response({"text": text})

    def _refusal(self, status):
        return web.json_response({"error": {"message": f"Not with {self.key}"}}, status=status)
